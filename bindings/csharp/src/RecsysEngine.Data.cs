using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;
using Recsys.Interop;
using static Recsys.Interop.Native;
using static Recsys.Interop.Returns;

namespace Recsys
{
    public sealed unsafe partial class RecsysEngine
    {
        /// <summary>Stores an event, without garbage. The next query reflects it.</summary>
        /// <returns>False if it was skipped: a replay, a forgotten user's, or one older than "retain_days".</returns>
        public bool AddEvent(in RecsysEvent added)
        {
            byte* stack = stackalloc byte[Arguments.StackBytes];
            using var arguments = new Arguments(stack);
            Event converted;
            arguments.Convert(added, 0, &converted);
            return Add(&converted, 1) == 0;
        }

        /// <summary>Stores all the events or none, without garbage. The next query reflects them.</summary>
        /// <returns>How many were skipped, as by <see cref="AddEvent"/>.</returns>
        public int AddEvents(IReadOnlyList<RecsysEvent> events)
        {
            using var arguments = new Arguments();
            return Add(arguments.Events(events, out ulong count), count);
        }

        /// <summary>Begins a load of any size.</summary>
        /// <param name="options"><c>{"key": "..."}</c> names the load, so that repeating it adds nothing.</param>
        public RecsysImport BeginImport(string? options = null)
        {
            using var arguments = new Arguments();
            byte* json = arguments.Text(options, nameof(options));
            Check(recsys_import_begin(Handle, json, out var import, out var error), error);
            return new RecsysImport(import);
        }

        /// <summary>Loads a table, all or nothing, and reports how it was read.</summary>
        /// <param name="stream">
        /// Points to an <c>ArrowArrayStream</c> of Apache Arrow's C interface. The stream is released, also if the call
        /// throws. The struct's own memory stays yours.
        /// </param>
        /// <param name="options">Such as <c>{"what": "events", "columns": {"user": "CustomerID"}}</c>.</param>
        /// <param name="progress">As for <see cref="Train"/>.</param>
        /// <param name="cancellationToken">As for <see cref="Train"/>.</param>
        public string ImportArrow(
            IntPtr stream, string? options = null, IProgress<RecsysProgress>? progress = null,
            CancellationToken cancellationToken = default)
        {
            if (stream == IntPtr.Zero) throw new ArgumentNullException(nameof(stream));
            var table = (ArrowArrayStream*)stream;
            try
            {
                using var arguments = new Arguments();
                using var relay = new ProgressRelay(progress, cancellationToken);
                RecsysStatus status = recsys_import_arrow(
                    Handle, table, arguments.Text(options, nameof(options)), ProgressRelay.Callback, relay.UserData,
                    out var report, out var error);
                return relay.Report(status, report, error);
            }
            finally
            {
                // It is still ours if the library was never reached.
                if (table->Release != IntPtr.Zero)
                {
                    Marshal.GetDelegateForFunctionPointer<ReleaseStream>(table->Release)(stream);
                }
            }
        }

        /// <summary>Writes all the rows or none. An item that is put joins the catalogue.</summary>
        public void PutItems(IReadOnlyList<RecsysAttributes> rows)
        {
            using var arguments = new Arguments();
            Attributes* array = arguments.Rows(rows, out ulong count);
            Check(recsys_put_items(Handle, array, count, (ulong)sizeof(Attributes), out var error), error);
        }

        /// <summary>Writes all the rows or none.</summary>
        public void PutUsers(IReadOnlyList<RecsysAttributes> rows)
        {
            using var arguments = new Arguments();
            Attributes* array = arguments.Rows(rows, out ulong count);
            Check(recsys_put_users(Handle, array, count, (ulong)sizeof(Attributes), out var error), error);
        }

        /// <summary>Sets the popularity of items to totals over many engines, this one included.</summary>
        /// <param name="rows">The sums of their scans of "popularity".</param>
        /// <param name="events">The sum of the "counted_events" that they describe.</param>
        public void PutPopularity(IReadOnlyList<RecsysAttributes> rows, long events)
        {
            if (events < 0) throw new ArgumentOutOfRangeException(nameof(events));
            using var arguments = new Arguments();
            Attributes* array = arguments.Rows(rows, out ulong count);
            RecsysStatus status = recsys_put_popularity(
                Handle, array, count, (ulong)sizeof(Attributes), (ulong)events, out var error);
            Check(status, error);
        }

        /// <summary>Takes items out of the catalogue until they are put again.</summary>
        /// <returns>A report such as <c>{"items": 2}</c>.</returns>
        public string RemoveItems(IReadOnlyList<string> items)
        {
            using var arguments = new Arguments();
            Ids ids = arguments.Ids(items, nameof(items));
            RecsysStatus status = recsys_remove_items(Handle, ids.Array, ids.Count, out var report, out var error);
            return Report(status, report, error);
        }

        /// <summary>Makes <paramref name="users"/> other ids of the user <paramref name="into"/>, for good.</summary>
        /// <returns>A report such as <c>{"users": 1, "events": 9}</c>.</returns>
        public string MergeUsers(IReadOnlyList<string> users, string into)
        {
            using var arguments = new Arguments();
            Ids ids = arguments.Ids(users, nameof(users));
            RecsysStatus status = recsys_merge_users(
                Handle, ids.Array, ids.Count, arguments.Required(into, nameof(into)), out var report, out var error);
            return Report(status, report, error);
        }

        /// <summary>Erases users: their ids, sessions, events, attributes and rows in every stored model.</summary>
        /// <returns>A report of counts. If its "done" is false, the file still holds traces: call again.</returns>
        public string ForgetUsers(IReadOnlyList<string> users)
        {
            using var arguments = new Arguments();
            Ids ids = arguments.Ids(users, nameof(users));
            RecsysStatus status = recsys_forget_users(Handle, ids.Array, ids.Count, out var report, out var error);
            return Report(status, report, error);
        }

        /// <summary>Reads rows back, each as a JSON object, as they are when an enumeration starts.</summary>
        /// <param name="options">Such as <c>{"what": "items"}</c> or <c>{"what": "events", "user": "ann"}</c>.</param>
        public IEnumerable<string> Scan(string options)
        {
            using CursorHandle cursor = OpenCursor(options);
            while (NextRow(cursor) is string row) yield return row;
        }

        private static string? NextRow(CursorHandle cursor)
        {
            string array = Report(recsys_cursor_next(cursor, 1, out var rows, out var error), rows, error);
            return array == "[]" ? null : array[1..^1];
        }

        private CursorHandle OpenCursor(string options)
        {
            using var arguments = new Arguments();
            Check(recsys_scan(Handle, arguments.Text(options, nameof(options)), out var cursor, out var error), error);
            return cursor;
        }

        private int Add(Event* events, ulong count)
        {
            RecsysStatus status = recsys_add_events(
                Handle, events, count, (ulong)sizeof(Event), out ulong skipped, out var error);
            Check(status, error);
            return (int)skipped;
        }
    }
}
