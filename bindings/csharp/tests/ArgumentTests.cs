using System.Text;

namespace Recsys.Tests;

internal static class ArgumentTests
{
    private static readonly string[] Unrepresentable =
        ["i1\0tail", "\0", "é\0", "i1\uD83D", "\uDD26i1", "\uDD26\uD83D", new string('a', 500) + "\0"];

    public static void NulsAndLoneSurrogatesAreRefusedInData()
    {
        using var engine = RecsysEngine.OpenInMemory();
        using RecsysImport import = engine.BeginImport();
        var good = new RecsysEvent { User = "ann", Item = "tent" };
        foreach (string bad in Unrepresentable)
        {
            foreach (var (key, faulty) in new[]
            {
                ("user", good with { User = bad }), ("session", good with { Session = bad }),
                ("item", good with { Item = bad }), ("type", good with { Type = bad }),
                ("text", good with { Text = bad }), ("context", good with { Context = bad }),
                ("source", good with { Source = bad }),
            })
            {
                Refused(RecsysStatus.InvalidData, key, 0, () => engine.AddEvent(faulty));
                Refused(RecsysStatus.InvalidData, key, 1, () => engine.AddEvents([good, faulty]));
                Refused(RecsysStatus.InvalidData, key, 1, () => import.Append([good, faulty]));
            }
            Refused(RecsysStatus.InvalidData, "id", 1, () => engine.PutItems([new("tent"), new(bad)]));
            Refused(RecsysStatus.InvalidData, "attributes", 0, () => engine.PutUsers([new("ann", bad)]));
        }
        import.Commit();
        Equal(0, EventCount(engine));
        Assert(!engine.Scan("""{"what": "items"}""").Any());
    }

    public static void NulsAndLoneSurrogatesAreRefusedInOtherArguments()
    {
        using RecsysEngine engine = Shop();
        using var file = new TemporaryFile();
        const RecsysStatus Invalid = RecsysStatus.InvalidArgument;
        foreach (string bad in Unrepresentable)
        {
            Refused(Invalid, "user", null, () => engine.Recommend(new() { User = bad }));
            Refused(Invalid, "rules", null, () => engine.Recommend(new() { History = ["i1"], Rules = bad }));
            Refused(Invalid, "similar_to", 1, () => engine.Recommend(new() { SimilarTo = ["i1", bad] }));
            Refused(Invalid, "exclude", 2, () => engine.RecommendBatch([new(), new(), new() { Exclude = [bad] }]));
            Refused(Invalid, "users", 1, () => engine.ForgetUsers(["u1", bad]));
            Refused(Invalid, "into", null, () => engine.MergeUsers(["u1"], bad));
            Refused(Invalid, "path", null, () => RecsysEngine.Open(file.Path + bad));
        }
        Equal(ShopEvents().Length, EventCount(engine));
        Assert(!File.Exists(file.Path));
    }

    public static void NullsAndNegativeNumbersAreRefused()
    {
        using RecsysEngine engine = Shop();
        Equal("path", Throws<ArgumentNullException>(() => RecsysEngine.Open(null!)).ParamName);
        Equal("events", Throws<ArgumentNullException>(() => engine.AddEvents(null!)).ParamName);
        Equal("requests", Throws<ArgumentNullException>(() => engine.RecommendBatch(null!)).ParamName);
        Refused(RecsysStatus.InvalidArgument, "items", 1, () => engine.RemoveItems(["i1", null!]));
        Refused(RecsysStatus.InvalidArgument, "count", null, () => engine.Recommend(new() { Count = -1 }));
        Refused(RecsysStatus.InvalidArgument, "offset", 0, () => engine.RecommendBatch([new() { Offset = -1 }]));
        Equal("id", Throws<RecsysException>(() => engine.PutItems([default])).Key);
        Throws<RecsysException>(() => engine.ImportModelBytes([]));
    }

    public static void ACountOfZeroGetsNoItems()
    {
        using RecsysEngine engine = Shop();
        Equal((0, 10), (engine.Recommend(new() { Count = 0 }).Count, engine.Recommend(new()).Count));
    }

    public static void AMessageNamesItsRow()
    {
        using RecsysEngine engine = Shop();
        var inList = Throws<RecsysException>(() => engine.RemoveItems(["i1", "\0"]));
        Equal("row 1: items holds a NUL character", inList.Message);
        Equal("into holds a NUL character", Throws<RecsysException>(() => engine.MergeUsers([], "\0")).Message);
    }

    public static void TheLimitsAreTheLibrarys()
    {
        using var engine = RecsysEngine.OpenInMemory();
        string id = new('a', RecsysLimits.MaxIdBytes), text = new('a', RecsysLimits.MaxTextBytes);
        var longest = new RecsysEvent { User = id, Item = "tent", Text = text };
        Assert(engine.AddEvent(longest));
        Refused(RecsysStatus.TooLarge, "user", 0, () => engine.AddEvent(longest with { User = id + "a" }));
        Refused(RecsysStatus.TooLarge, "text", 0, () => engine.AddEvent(longest with { Text = text + "a" }));
        string[] tooMany = new string[RecsysLimits.MaxArraySize + 1];
        Refused(RecsysStatus.TooLarge, "items", null, () => engine.RemoveItems(tooMany));
    }

    /// <summary>There are more ids than the cache of strings holds, and their lengths cross every threshold.</summary>
    public static void IdsOfAnyScriptAndLengthComeBackAsTheyWentIn()
    {
        string[] letters = ["a", "b", "\x7F", "\x80", "é", "Ã", "©", "好", "\uFFFD", "🔦"];
        var random = new Random(1);
        string Word(int length) => string.Concat(random.GetItems(letters[..random.Next(2, 11)], length));
        string[] ids =
            [.. Enumerable.Range(0, 140_000).Select(i => Word(random.Next(i % 100 == 0 ? 250 : 4)) + i).Distinct()];

        using var engine = RecsysEngine.OpenInMemory();
        engine.PutItems([.. ids.Select(id => new RecsysAttributes(id))]);
        RecsysAnswer answer = engine.Recommend(new() { Candidates = ids, Count = ids.Length });
        Equal(0, answer.UnknownIds);
        Assert(ids.Order(StringComparer.Ordinal).SequenceEqual(Ids(answer).Order(StringComparer.Ordinal)));
        Parallel.For(0, 2, _ => Assert(answer.All(item => item.Item == Encoding.UTF8.GetString(item.ItemUtf8))));
        Equal(10, engine.Recommend(new()).Count);
    }

    public static void OneEventSaysWhetherItWasStored()
    {
        using var engine = RecsysEngine.OpenInMemory();
        var replayed = new RecsysEvent { User = "ann", Item = "tent", Source = "queue", Sequence = 7 };
        Assert(engine.AddEvent(replayed));
        Assert(!engine.AddEvent(replayed));
        Equal(1, EventCount(engine));
    }
}
