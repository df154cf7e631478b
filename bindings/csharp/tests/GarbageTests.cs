namespace Recsys.Tests;

internal static class GarbageTests
{
    public static void AQueryMakesNone()
    {
        using RecsysEngine engine = Shop();
        engine.Train(Als);
        // Too many for the stack, and not all ASCII.
        List<string> many = [.. Enumerable.Range(0, 3000).Select(i => i % 2 == 0 ? $"item {i}" : $"物品 {i}")];
        engine.PutItems([.. many.Select(id => new RecsysAttributes(id))]);
        RecsysRequest[] requests =
        [
            new() { User = "u1" },
            new() { Session = "séance", History = ["i2"], Time = 0, Rules = """{"seen": "allow"}""" },
            new() { User = "u2", Candidates = many, Count = many.Count },
        ];
        var answer = new RecsysAnswer();
        RecsysAnswer[] answers = [];

        Equal(0, BytesAllocatedBy(() =>
        {
            foreach (RecsysRequest request in requests) Read(engine.Recommend(request, answer));
            answers = engine.RecommendBatch(requests, answers);
            foreach (RecsysAnswer each in answers) Read(each);
        }));
        Assert(BytesAllocatedBy(() => engine.Recommend(requests[0])) > 0);
    }

    public static void AddingEventsMakesNone()
    {
        using var engine = RecsysEngine.OpenInMemory();
        var added = new RecsysEvent { User = "çağla", Item = "tent", Text = new('é', 2000), Value = 1 };
        List<RecsysEvent> events = [.. ShopEvents()];
        Equal(0, BytesAllocatedBy(() => Assert(engine.AddEvent(added) && engine.AddEvents(events) == 0)));
    }

    private static void Read(RecsysAnswer answer)
    {
        Assert(answer.Count >= 10 && answer.Slot == "default");
        foreach (RecsysItem item in answer) Assert(item.Item[^1] == item.ItemUtf8[^1] && item.Source.Length > 0);
    }

    /// <summary>In 20 runs, after two that fill the buffers and the cache, which may start anew in the first.</summary>
    private static long BytesAllocatedBy(Action action)
    {
        action();
        action();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int run = 0; run < 20; run++) action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
