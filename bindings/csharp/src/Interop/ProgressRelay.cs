using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Recsys.Interop
{
    /// <summary>Carries one call's progress out of the library, and cancellation and exceptions around it.</summary>
    internal sealed unsafe class ProgressRelay : IDisposable
    {
        // The field keeps the pointer valid. IL2CPP can only be called back through a static method.
        private static readonly Native.ProgressCallback Delegate = Relay;
        public static readonly IntPtr Callback = Marshal.GetFunctionPointerForDelegate(Delegate);

        private readonly IProgress<RecsysProgress>? _progress;
        private readonly CancellationToken _cancellationToken;
        private GCHandle _self;
        private Exception? _thrown;

        public ProgressRelay(IProgress<RecsysProgress>? progress, CancellationToken cancellationToken)
        {
            cancellationToken.ThrowIfCancellationRequested();
            _progress = progress;
            _cancellationToken = cancellationToken;
            _self = GCHandle.Alloc(this);
        }

        public IntPtr UserData => GCHandle.ToIntPtr(_self);

        public void Dispose() => _self.Free();

        /// <summary>As <see cref="Returns.Report"/>, but a cancelled call throws what cancelled it.</summary>
        public string Report(RecsysStatus status, byte* report, IntPtr error)
        {
            try
            {
                return Returns.Report(status, report, error);
            }
            catch (RecsysException failure) when (failure.Status == RecsysStatus.Cancelled)
            {
                if (_thrown is not null) ExceptionDispatchInfo.Throw(_thrown);
                throw new OperationCanceledException(failure.Message, failure, _cancellationToken);
            }
        }

        [MonoPInvokeCallback(typeof(Native.ProgressCallback))]
        private static int Relay(Native.Progress* progress, IntPtr userData)
        {
            var relay = (ProgressRelay)GCHandle.FromIntPtr(userData).Target;
            try
            {
                relay._progress?.Report(
                    new RecsysProgress(Returns.Text(progress->Stage), progress->Fraction, progress->Seconds));
            }
            catch (Exception thrown) // None may unwind through C. Report throws it again.
            {
                relay._thrown ??= thrown;
            }
            return relay._thrown is not null || relay._cancellationToken.IsCancellationRequested ? 1 : 0;
        }
    }

    /// <summary>Has IL2CPP and Mono's AOT compiler make a method callable from C. They know it by its name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type delegateType) => DelegateType = delegateType;

        public Type DelegateType { get; }
    }
}
