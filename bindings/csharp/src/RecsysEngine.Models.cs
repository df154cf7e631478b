using System;
using System.Collections.Generic;
using System.Threading;
using Recsys.Interop;
using static Recsys.Interop.Native;
using static Recsys.Interop.Returns;

namespace Recsys
{
    public sealed unsafe partial class RecsysEngine
    {
        /// <summary>Trains a model, stores it, and then serves it. Until then, the slot's old model serves.</summary>
        /// <param name="options">Such as <c>{"model": "als", "options": {"factors": 64}}</c>.</param>
        /// <param name="progress">
        /// Told on the calling thread. It may call the engine. What it throws stops the work, and comes out of here.
        /// </param>
        /// <param name="cancellationToken">Stops the work with <see cref="OperationCanceledException"/>.</param>
        /// <returns>A report with the model, its version, and a recipe that reproduces it.</returns>
        public string Train(
            string? options = null, IProgress<RecsysProgress>? progress = null,
            CancellationToken cancellationToken = default)
        {
            using var arguments = new Arguments();
            using var relay = new ProgressRelay(progress, cancellationToken);
            RecsysStatus status = recsys_train(
                Handle, arguments.Text(options, nameof(options)), ProgressRelay.Callback, relay.UserData,
                out var report, out var error);
            return relay.Report(status, report, error);
        }

        /// <summary>Compares models on events that they have not seen, and reports. It stores nothing.</summary>
        /// <param name="options">Such as <c>{"models": ["als", "ease"]}</c>.</param>
        /// <param name="test">Holds the events to test on. By default, some of this engine's are held out.</param>
        /// <param name="progress">As for <see cref="Train"/>.</param>
        /// <param name="cancellationToken">As for <see cref="Train"/>.</param>
        public string Evaluate(
            string? options = null, RecsysEngine? test = null, IProgress<RecsysProgress>? progress = null,
            CancellationToken cancellationToken = default)
        {
            using var arguments = new Arguments();
            using var relay = new ProgressRelay(progress, cancellationToken);
            RecsysStatus status = recsys_evaluate(
                Handle, test?.Handle ?? EngineHandle.None, arguments.Text(options, nameof(options)),
                ProgressRelay.Callback, relay.UserData, out var report, out var error);
            return relay.Report(status, report, error);
        }

        /// <summary>Discards the slot's model, serves the one before it, and returns that one's report.</summary>
        public string Rollback(string? slot = null)
        {
            using var arguments = new Arguments();
            byte* name = arguments.Text(slot, nameof(slot));
            return Report(recsys_rollback(Handle, name, out var report, out var error), report, error);
        }

        /// <summary>Discards both models of the slot.</summary>
        public void DropModel(string? slot = null)
        {
            using var arguments = new Arguments();
            Check(recsys_drop_model(Handle, arguments.Text(slot, nameof(slot)), out var error), error);
        }

        /// <summary>Writes a model, with what an empty engine needs to serve it, as one safetensors file.</summary>
        /// <param name="path">A file that is there is replaced.</param>
        /// <param name="options">Such as <c>{"slot": "default"}</c>.</param>
        public void ExportModel(string path, string? options = null)
        {
            using var arguments = new Arguments();
            RecsysStatus status = recsys_export_model(
                Handle, arguments.Text(options, nameof(options)), arguments.Required(path, nameof(path)),
                out var error);
            Check(status, error);
        }

        /// <summary>As <see cref="ExportModel"/>, into an array, which holds up to 2 GB.</summary>
        public byte[] ExportModelBytes(string? options = null)
        {
            using var arguments = new Arguments();
            byte* json = arguments.Text(options, nameof(options));
            Check(recsys_export_model_bytes(Handle, json, out byte* bytes, out ulong size, out var error), error);
            return Take(bytes, size);
        }

        /// <summary>Stores an exported model with its items and settings, serves it, and reports.</summary>
        /// <param name="path">The export.</param>
        /// <param name="options">Such as <c>{"slot": "default"}</c>.</param>
        public string ImportModel(string path, string? options = null)
        {
            using var arguments = new Arguments();
            RecsysStatus status = recsys_import_model(
                Handle, arguments.Text(options, nameof(options)), arguments.Required(path, nameof(path)),
                out var report, out var error);
            return Report(status, report, error);
        }

        /// <summary>As <see cref="ImportModel"/>, from memory.</summary>
        public string ImportModelBytes(ReadOnlySpan<byte> bytes, string? options = null)
        {
            using var arguments = new Arguments();
            fixed (byte* start = bytes)
            {
                RecsysStatus status = recsys_import_model_bytes(
                    Handle, arguments.Text(options, nameof(options)), start, (ulong)bytes.Length, out var report,
                    out var error);
                return Report(status, report, error);
            }
        }

        /// <summary>Stores the model that <see cref="RecsysAls"/> led to, serves it, and reports.</summary>
        /// <param name="plan">From <see cref="RecsysAls.Plan"/>.</param>
        /// <param name="items">As many as the plan has.</param>
        /// <param name="vectors">One for each item, in their order.</param>
        /// <param name="options">Such as <c>{"slot": "default"}</c>.</param>
        public string StoreAls(
            string plan, IReadOnlyList<string> items, ReadOnlySpan<float> vectors, string? options = null)
        {
            using var arguments = new Arguments();
            Ids ids = arguments.Ids(items, nameof(items));
            fixed (float* start = vectors)
            {
                RecsysStatus status = recsys_als_store(
                    Handle, arguments.Text(options, nameof(options)), arguments.Required(plan, nameof(plan)), ids.Array,
                    ids.Count, start, (ulong)vectors.Length, out var report, out var error);
                return Report(status, report, error);
            }
        }
    }
}
