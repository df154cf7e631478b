namespace Recsys.Tests;

internal static class TrainingTests
{
    public static void ProgressComesOnTheCallingThreadAndMayUseTheEngine()
    {
        using RecsysEngine engine = Shop();
        int thread = Environment.CurrentManagedThreadId, calls = 0;
        engine.Train(Als, new OnProgress(progress =>
        {
            if (calls++ == 0) GC.Collect();
            Equal(thread, Environment.CurrentManagedThreadId);
            Assert(progress is { Stage.Length: > 0, Fraction: >= 0 and <= 1, Seconds: > 0 });
            engine.AddEvent(new() { User = "ann", Item = "i1" });
            Equal(10, engine.Recommend(new() { User = "ann" }).Count);
        }));
        Assert(calls > 1);
        Equal(ShopEvents().Length + calls, EventCount(engine));
    }

    public static void CancellingKeepsTheOldModel()
    {
        using RecsysEngine engine = Shop();
        engine.Train(Als);
        using var source = new CancellationTokenSource();
        var cancel = new OnProgress(_ => source.Cancel());
        var thrown = Throws<OperationCanceledException>(() => engine.Train(Als, cancel, source.Token));
        Equal(source.Token, thrown.CancellationToken);
        Throws<OperationCanceledException>(() => engine.Evaluate(cancellationToken: source.Token));
        Equal(1, engine.Recommend(new()).ModelVersion);
    }

    public static void WhatACallbackThrowsStopsTheCallAndComesOutOfIt()
    {
        using RecsysEngine engine = Shop();
        var thrown = new FormatException();
        var failing = new OnProgress(_ => throw thrown);
        Equal(thrown, Throws<FormatException>(() => engine.Train(Als, failing)));
        Equal(thrown, Throws<FormatException>(() => engine.Evaluate("""{"models": ["als"]}""", progress: failing)));
        Equal(0, engine.Recommend(new()).ModelVersion);
    }
}
