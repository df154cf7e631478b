using System;

namespace Recsys.Interop
{
    /// <summary>
    /// The library's result, one for each thread. Answers are copied out of it at once, so no caller ever holds native
    /// memory. No other thread can free it, so it is passed as a bare pointer.
    /// </summary>
    internal static unsafe class ThreadResult
    {
        /// <summary>A result never shrinks, so one that held more answers and items than this is freed.</summary>
        private const long LargestKept = 1 << 17;

        [ThreadStatic]
        private static ResultHandle? t_handle;

        public static IntPtr Get() => (t_handle ??= Create()).DangerousGetHandle();

        public static void Read(IntPtr result, RecsysAnswer answer)
        {
            answer.Assign(Native.recsys_result_answer(result, 0));
            Trim(answer.Count);
        }

        public static void Read(IntPtr result, RecsysAnswer?[] answers)
        {
            long size = answers.Length;
            for (int i = 0; i < answers.Length; i++)
            {
                // One that is not clear stands twice in the array, and already answers another request.
                RecsysAnswer answer = answers[i] is { IsClear: true } clear ? clear : answers[i] = new RecsysAnswer();
                answer.Assign(Native.recsys_result_answer(result, (ulong)i));
                size += answer.Count;
            }
            Trim(size);
        }

        private static ResultHandle Create()
        {
            Returns.Check(Native.recsys_result_create(out var handle, out var error), error);
            return handle;
        }

        private static void Trim(long size)
        {
            if (size <= LargestKept) return;
            t_handle?.Dispose();
            t_handle = null;
        }
    }
}
