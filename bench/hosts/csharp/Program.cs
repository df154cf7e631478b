// Times the plainest calls: every query returns a new answer, and every id is read as a string.

using System.Diagnostics;
using System.Text.Json;
using Recsys;

using var engine = RecsysEngine.Open(args[0], """{"threads": 1, "read_only": true}""");
string[] users = File.ReadAllLines(args[1]);
long characters = 0;

double query = Best(15, () => Queries(null)) / users.Length;
double filtered = Best(15, () => Queries("""{"seen": "allow", "filter": {"x": {"$exists": false}}}""")) / users.Length;

RecsysRequest[] requests = [.. users.Select(user => new RecsysRequest { User = user })];
double batch = Best(5, () => Time(() => Array.ForEach(engine.RecommendBatch(requests), Touch)));

const int Events = 200_000;
RecsysEvent[][] batches =
[
    .. Enumerable.Range(0, Events)
        .Select(i => new RecsysEvent { User = $"u{i % 5000}", Item = $"i{i * 7919L % 20011}", Time = 1.7e9 + i })
        .Chunk(10_000),
];
double add = Best(3, () =>
{
    using var fresh = RecsysEngine.OpenInMemory();
    return Time(() => Array.ForEach(batches, events => fresh.AddEvents(events)));
}) / Events;

Console.WriteLine($"Read {characters} characters of ids.");
Console.WriteLine(JsonSerializer.Serialize(new { query, filtered, batch, add }));

double Queries(string? rules) => Time(() =>
{
    foreach (string user in users) Touch(engine.Recommend(new RecsysRequest { User = user, Rules = rules }));
});

void Touch(RecsysAnswer answer)
{
    foreach (RecsysItem item in answer) characters += item.Item.Length;
}

static double Best(int passes, Func<double> pass) => Enumerable.Range(0, passes).Min(_ => pass());

static double Time(Action action)
{
    long start = Stopwatch.GetTimestamp();
    action();
    return Stopwatch.GetElapsedTime(start).TotalSeconds;
}
