namespace Recsys.Tests;

internal static class AcrossMachinesTests
{
    private const int Users = 40, Items = 20, Factors = 2;

    private static string Plan() => RecsysAls.Plan(
        """{"options": {"factors": 2}, "visitors": 40, "items": 20, "likes": 360, "confidence": 360}""");

    public static void TheStepsOfAlsLearnTheShop()
    {
        var likes = ShopEvents().Select(like => (User: Number(like.User!), Item: Number(like.Item!))).ToList();
        string plan = Plan();
        float[] users = new float[Users * Factors], items = new float[Items * Factors];
        float[] gram = new float[Factors * Factors];

        void Solve(RecsysAlsStep step, IEnumerable<(uint Row, uint Column)> cells, float[] vectors, float[] others) =>
            RecsysAls.Solve(plan, new()
            {
                Step = step,
                Starts = Enumerable.Range(0, vectors.Length / Factors + 1)
                    .Select(row => (uint)cells.Count(cell => cell.Row < row)).ToArray(),
                Columns = [.. cells.Order().Select(cell => cell.Column)],
                Confidences = [.. cells.Select(_ => 1f)],
                Fixed = others,
                Vectors = vectors,
                Gram = gram,
            });

        RecsysAls.Solve(plan, new() { Step = RecsysAlsStep.Start, Vectors = items, Gram = gram });
        for (int epoch = 0; epoch < (int)Json(plan)["options"]!["epochs"]!; epoch++)
        {
            Solve(RecsysAlsStep.Visitors, likes, users, items);
            Solve(RecsysAlsStep.Items, likes.Select(like => (like.Item, like.User)), items, users);
        }

        using var engine = RecsysEngine.OpenInMemory();
        engine.StoreAls(plan, [.. Enumerable.Range(0, Items).Select(item => $"i{item}")], items);
        RecsysAnswer answer = engine.Recommend(new() { History = ["i1", "i3"], Count = 8 });
        Equal(8, answer.Count(item => item.Source == "als" && Number(item.Item) % 2 == 1));
    }

    public static void ArraysOfTheWrongLengthAreRefused()
    {
        using var engine = RecsysEngine.OpenInMemory();
        Throws<RecsysException>(() => RecsysAls.Solve(
            Plan(), new() { Step = RecsysAlsStep.Start, Vectors = new float[Factors], Gram = new float[1] }));
        Throws<RecsysException>(() => engine.StoreAls(Plan(), ["i1"], []));
    }

    public static void PutPopularityOrdersTheTrend()
    {
        using var engine = RecsysEngine.OpenInMemory();
        static string Totals(int count) => $$"""{"liked": {{count}}, "shown": {{count}}, "trend": {{count}}}""";
        engine.PutPopularity([new("a", Totals(1)), new("b", Totals(5))], 6);
        Assert(Ids(engine.Recommend(new())) is ["b", "a"]);
        Equal(6, (int)Json(engine.Describe())["counted_events"]!);
    }

    private static uint Number(string id) => uint.Parse(id[1..], provider: null);
}
