using System;
using System.Runtime.InteropServices;

namespace Recsys.Interop
{
    /// <summary>Memory that never moves and is no garbage: the caller's stack, and then native blocks.</summary>
    internal unsafe ref struct Arena
    {
        private const long BlockBytes = 32 * 1024;
        private const long Alignment = sizeof(long);

        private byte* _next;
        private byte* _end;
        private IntPtr _lastBlock; // Each block starts with a pointer to the one before.

        public Arena(byte* stack, int bytes)
        {
            _next = stack;
            _end = stack + bytes;
            _lastBlock = IntPtr.Zero;
        }

        /// <summary>Aligned room, which is not cleared.</summary>
        public T* Allocate<T>(long count) where T : unmanaged
        {
            long bytes = (count * sizeof(T) + Alignment - 1) & -Alignment;
            if (bytes > _end - _next) Grow(Math.Max(bytes, BlockBytes));
            byte* start = _next;
            _next += bytes;
            return (T*)start;
        }

        public void Dispose()
        {
            while (_lastBlock != IntPtr.Zero)
            {
                IntPtr block = _lastBlock;
                _lastBlock = *(IntPtr*)block;
                Marshal.FreeHGlobal(block);
            }
        }

        private void Grow(long bytes)
        {
            IntPtr block = Marshal.AllocHGlobal(new IntPtr(Alignment + bytes));
            *(IntPtr*)block = _lastBlock;
            _lastBlock = block;
            _next = (byte*)block + Alignment;
            _end = _next + bytes;
        }
    }
}
