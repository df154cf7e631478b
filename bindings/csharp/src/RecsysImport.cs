using System;
using System.Collections.Generic;
using Recsys.Interop;
using static Recsys.Interop.Native;
using static Recsys.Interop.Returns;

namespace Recsys
{
    /// <summary>
    /// A load of any size, which shows all at once at <see cref="Commit"/>. Until it ends, it keeps its engine's file
    /// open. Calls from several threads take turns.
    /// </summary>
    public sealed unsafe class RecsysImport : IDisposable
    {
        private readonly object _turn = new();
        private readonly ImportHandle _handle;

        internal RecsysImport(ImportHandle handle) => _handle = handle;

        private ImportHandle Handle =>
            _handle.IsClosed ? throw new ObjectDisposedException(nameof(RecsysImport)) : _handle;

        /// <summary>Stages all the events or none. After a failure, the import can go on.</summary>
        public void Append(IReadOnlyList<RecsysEvent> events)
        {
            using var arguments = new Arguments();
            Event* array = arguments.Events(events, out ulong count);
            lock (_turn) Check(recsys_import_append(Handle, array, count, (ulong)sizeof(Event), out var error), error);
        }

        /// <summary>Ends the import, also when it fails.</summary>
        /// <returns>A report such as <c>{"added": 9, "repeated": false}</c>.</returns>
        public string Commit()
        {
            lock (_turn)
            {
                RecsysStatus status = recsys_import_commit(Handle, out var report, out var error);
                _handle.SetHandleAsInvalid();
                return Report(status, report, error);
            }
        }

        /// <summary>Discards what is staged, unless it was committed.</summary>
        public void Dispose()
        {
            lock (_turn) _handle.Dispose();
        }
    }
}
