using System;
using System.Runtime.InteropServices;

namespace Recsys.Interop
{
    /// <summary>Takes over what the library's calls return.</summary>
    internal static unsafe class Returns
    {
        public static string Text(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

        /// <summary>Throws, and frees the error, if the call failed.</summary>
        public static void Check(RecsysStatus status, IntPtr error)
        {
            if (status != RecsysStatus.Ok) throw Failure(status, error);
        }

        /// <summary>Checks a call that returns a string, and frees that.</summary>
        public static string Report(RecsysStatus status, byte* report, IntPtr error)
        {
            try
            {
                Check(status, error);
                return Text(report);
            }
            finally
            {
                Native.recsys_string_free(report);
            }
        }

        /// <summary>Copies bytes that the library returned, and frees them.</summary>
        public static byte[] Take(byte* bytes, ulong size)
        {
            try
            {
                return size <= int.MaxValue
                    ? new ReadOnlySpan<byte>(bytes, (int)size).ToArray()
                    : throw new RecsysException(RecsysStatus.TooLarge, $"an array cannot hold {size} bytes");
            }
            finally
            {
                Native.recsys_string_free(bytes);
            }
        }

        private static RecsysException Failure(RecsysStatus status, IntPtr error)
        {
            try
            {
                long row = Native.recsys_error_row(error);
                return new RecsysException(
                    status, Text(Native.recsys_error_message(error)), Text(Native.recsys_error_key(error)),
                    row < 0 ? null : row);
            }
            finally
            {
                Native.recsys_error_free(error);
            }
        }
    }
}
