namespace Recsys.Tests;

internal static class AnswerTests
{
    public static void AnAnswerOutlivesLaterQueriesAndItsEngine()
    {
        RecsysAnswer answer;
        using (RecsysEngine engine = Shop())
        {
            answer = engine.Recommend(new() { User = "u4", Count = 1 });
            Equal("i7", engine.Recommend(new() { User = "u7" })[0].Item);
        }
        Equal("i4", answer.Single().Item);
        Throws<ArgumentOutOfRangeException>(() => _ = answer[1]);
        Throws<ArgumentOutOfRangeException>(() => _ = answer[-1]);
    }

    public static void ItemsOfAReusedAnswerThrow()
    {
        using RecsysEngine engine = Shop();
        RecsysAnswer answer = engine.Recommend(new() { User = "u4" });
        RecsysItem stale = answer[0];
        RecsysAnswer.Enumerator items = answer.GetEnumerator();
        Assert(ReferenceEquals(answer, engine.Recommend(new() { User = "u7" }, answer)));
        Equal("i7", answer[0].Item);
        Throws<InvalidOperationException>(() => _ = stale.Item);
        Throws<InvalidOperationException>(() => items.MoveNext());
    }

    public static void AFailureLeavesNoEarlierItems()
    {
        using RecsysEngine engine = Shop();
        RecsysAnswer answer = engine.Recommend(new());
        RecsysAnswer[] answers = engine.RecommendBatch([new()]);
        Throws<RecsysException>(() => engine.Recommend(new() { Rules = "{" }, answer));
        Throws<RecsysException>(() => engine.RecommendBatch([new() { User = "\0" }], answers));
        Equal((0, 0), (answer.Count, answers[0].Count));
    }

    public static void ReusedBatchesOfAnyLengthEqualSingleQueries()
    {
        using RecsysEngine engine = Shop();
        var twice = new RecsysAnswer();
        RecsysAnswer[] answers = [twice, null!, twice];
        foreach (int length in new[] { 3, 40, 0, 5 })
        {
            RecsysRequest[] requests =
                [.. Enumerable.Range(0, length).Select(i => new RecsysRequest { User = $"u{i}", Count = length - i })];
            answers = engine.RecommendBatch(requests, answers);
            Equal(length, answers.Length);
            for (int i = 0; i < length; i++) Assert(Ids(engine.Recommend(requests[i])).SequenceEqual(Ids(answers[i])));
        }
    }
}
