using System;
using Recsys.Interop;
using static Recsys.Interop.Native;
using static Recsys.Interop.Returns;

namespace Recsys
{
    /// <summary>An open recommender. Any number of threads may call it at once.</summary>
    /// <remarks>
    /// Options and reports are JSON objects, whose keys recsys_c.h gives. Null options mean the defaults. A call that
    /// fails throws <see cref="RecsysException"/>.
    /// </remarks>
    public sealed unsafe partial class RecsysEngine : IDisposable
    {
        private readonly EngineHandle _handle;

        // A disposed SafeHandle admits new calls for as long as any is under way, so a busy engine would never close.
        private volatile bool _disposed;

        private RecsysEngine(EngineHandle handle) => _handle = handle;

        /// <summary>The version of the loaded library, as "major.minor.patch".</summary>
        public static string Version => Text(recsys_version());

        private EngineHandle Handle => _disposed ? throw new ObjectDisposedException(nameof(RecsysEngine)) : _handle;

        /// <summary>Opens a file, creating it if need be.</summary>
        /// <param name="path">The file.</param>
        /// <param name="options">For this open engine alone: <c>{"threads": 1, "read_only": true}</c>.</param>
        public static RecsysEngine Open(string path, string? options = null) =>
            Create(path ?? throw new ArgumentNullException(nameof(path)), options);

        /// <summary>Opens an empty engine that has no file.</summary>
        public static RecsysEngine OpenInMemory(string? options = null) => Create(null, options);

        /// <summary>Changes options and stored settings, all or none.</summary>
        /// <param name="changes">Such as <c>{"event_types": {"wishlist": 2}}</c>.</param>
        public void Configure(string changes)
        {
            using var arguments = new Arguments();
            Check(recsys_configure(Handle, arguments.Required(changes, nameof(changes)), out var error), error);
        }

        /// <summary>Takes in what other engines have written to the file.</summary>
        public void Refresh() => Check(recsys_refresh(Handle, out var error), error);

        /// <summary>Reports the counts, the settings, the slots, and every model with its options.</summary>
        public string Describe() => Report(recsys_describe(Handle, out var report, out var error), report, error);

        /// <summary>Copies the data as it is now to a file that must not exist yet.</summary>
        public void Backup(string path)
        {
            using var arguments = new Arguments();
            Check(recsys_backup(Handle, arguments.Required(path, nameof(path)), out var error), error);
        }

        /// <summary>
        /// Refuses further calls. Those under way finish, and the last of them closes the file: this waits for none.
        /// </summary>
        public void Dispose()
        {
            _disposed = true;
            _handle.Dispose();
        }

        private static RecsysEngine Create(string? path, string? options)
        {
            using var arguments = new Arguments();
            RecsysStatus status = recsys_open(
                arguments.Text(path, nameof(path)), arguments.Text(options, nameof(options)), out var handle,
                out var error);
            Check(status, error);
            return new RecsysEngine(handle);
        }
    }
}
