using System;
using System.Runtime.InteropServices;

namespace Recsys.Interop
{
    /// <summary>Owns a pointer of the library. A call that is given it keeps it open until it returns.</summary>
    internal abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, ownsHandle: true) { }

        public sealed override bool IsInvalid => handle == IntPtr.Zero;

        protected abstract void Free();

        protected sealed override bool ReleaseHandle()
        {
            Free();
            return true;
        }
    }

    internal sealed class EngineHandle : Handle
    {
        /// <summary>Stands for NULL, as a null reference cannot.</summary>
        public static readonly EngineHandle None = new();

        protected override void Free() => Native.recsys_close(handle);
    }

    internal sealed class ImportHandle : Handle
    {
        protected override void Free() => Native.recsys_import_abort(handle);
    }

    internal sealed class CursorHandle : Handle
    {
        protected override void Free() => Native.recsys_cursor_free(handle);
    }

    internal sealed class ResultHandle : Handle
    {
        protected override void Free() => Native.recsys_result_free(handle);
    }
}
