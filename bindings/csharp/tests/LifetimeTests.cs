using System.Runtime.CompilerServices;

namespace Recsys.Tests;

internal static class LifetimeTests
{
    public static void ADisposedEngineRefusesCalls()
    {
        using RecsysEngine other = Shop();
        RecsysEngine engine = Shop();
        engine.Dispose();
        engine.Dispose();
        Action[] calls =
        [
            engine.Refresh, () => engine.Describe(), () => engine.Recommend(new()), () => engine.PredictBatch([]),
            () => engine.AddEvents([]), () => engine.BeginImport(), () => engine.Train(),
            () => engine.ExportModelBytes(), () => other.Evaluate(test: engine),
            () => _ = engine.Scan("""{"what": "items"}""").First(),
        ];
        foreach (Action call in calls) Equal(nameof(RecsysEngine), Throws<ObjectDisposedException>(call).ObjectName);
    }

    public static void DisposingAmidCallsLosesNoWrite()
    {
        using var file = new TemporaryFile();
        RecsysEngine engine = Shop(file.Path);
        int stored = EventCount(engine);
        using var busy = new CountdownEvent(4);
        Task[] callers =
            [.. Enumerable.Range(0, 4).Select(_ => Task.Factory.StartNew(Call, TaskCreationOptions.LongRunning))];
        void Call() => Throws<ObjectDisposedException>(() =>
        {
            for (int round = 0; ; round++)
            {
                engine.AddEvent(new() { User = "ann", Item = "tent" });
                Interlocked.Increment(ref stored);
                Equal(10, engine.Recommend(new() { User = "u4" }).Count);
                if (round == 2) busy.Signal();
            }
        });

        busy.Wait();
        Assert(file.IsOpen);
        engine.Dispose();
        Task.WaitAll(callers);
        Assert(!file.IsOpen);
        using var reopened = RecsysEngine.Open(file.Path);
        Equal(stored, EventCount(reopened));
    }

    public static void DisposingDuringACallbackLetsTheTrainingFinish()
    {
        foreach (Action<Action> run in new Action<Action>[] { here => here(), elsewhere => Task.Run(elsewhere).Wait() })
        {
            using var file = new TemporaryFile();
            RecsysEngine engine = Shop(file.Path);
            engine.Train(Als, new OnProgress(_ =>
            {
                run(engine.Dispose);
                Throws<ObjectDisposedException>(() => engine.Recommend(new()));
                Assert(file.IsOpen);
            }));
            Assert(!file.IsOpen);
            using var reopened = RecsysEngine.Open(file.Path);
            Equal(1, reopened.Recommend(new()).ModelVersion);
        }
    }

    public static void ImportsAndScansOutliveTheirEngine()
    {
        using var file = new TemporaryFile();
        RecsysEngine engine = Shop(file.Path);
        using RecsysImport import = engine.BeginImport();
        int rows = 0;
        foreach (string _ in engine.Scan("""{"what": "items"}"""))
        {
            engine.Dispose();
            rows++;
        }
        Equal(20, rows);

        import.Append([new() { User = "ann", Item = "tent" }]);
        import.Commit();
        Assert(!file.IsOpen);
        using var reopened = RecsysEngine.Open(file.Path);
        Equal(ShopEvents().Length + 1, EventCount(reopened));
    }

    public static void AnImportEndsOnce()
    {
        using var engine = RecsysEngine.OpenInMemory();
        using RecsysImport committed = engine.BeginImport(), aborted = engine.BeginImport();
        Parallel.For(0, 8, _ => committed.Append(ShopEvents()));
        aborted.Append(ShopEvents());
        committed.Commit();
        aborted.Dispose();
        foreach (RecsysImport ended in new[] { committed, aborted })
        {
            Throws<ObjectDisposedException>(() => ended.Append([]));
            Throws<ObjectDisposedException>(() => ended.Commit());
        }
        Equal(8 * ShopEvents().Length, EventCount(engine));
    }

    public static void TheCollectorClosesWhatWasNeverDisposed()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Abandon(TemporaryFile file)
        {
            RecsysImport import = Shop(file.Path).BeginImport();
            Assert(file.IsOpen);
            import.Append(ShopEvents());
        }

        using var file = new TemporaryFile();
        Abandon(file);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Assert(!file.IsOpen);
    }
}
