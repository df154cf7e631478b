// The host in C#. bench/interfaces.py gives the commands and the files.

using System.Diagnostics;
using System.Globalization;
using Recsys;

const int Batch = 10_000;
const string Options = """{"threads": 1}""";

RecsysEngine engine = null!;
long idBytes = 0;
for (; Console.ReadLine()?.Split('\t') is [string verb, string argument]; idBytes = 0)
{
    double seconds = Run(verb, argument);
    Console.WriteLine(FormattableString.Invariant($"{seconds} {idBytes}"));
}

double Run(string verb, string argument) => verb switch
{
    "open" when argument is "" => Timed(() => engine = RecsysEngine.OpenInMemory(Options)),
    "open" => Timed(() => engine = RecsysEngine.Open(argument, Options)),
    "close" => Timed(engine.Dispose),
    "train" => Timed(() => engine.Train(argument)),
    "evaluate" => Timed(() => engine.Evaluate(argument)),
    "scan" => Timed(() => _ = engine.Scan(argument).Count()),
    "export-model" => Timed(() => engine.ExportModel(argument)),
    "import-model" => Timed(() => engine.ImportModel(argument)),
    "forget" => Timed(() => engine.ForgetUsers([argument])),
    "put" => Put(Read(argument, row => new RecsysAttributes(row[0]!, row[1]))),
    "add" => Add([.. Read(argument, EventOf).Chunk(Batch)]),
    "import" => Import([.. Read(argument, EventOf).Chunk(Batch)]),
    _ => Ask(verb.Split('-'), Read(argument, RequestOf)),
};

double Put(RecsysAttributes[] rows) => Timed(() => engine.PutItems(rows));

double Add(RecsysEvent[][] batches) => Timed(() => Array.ForEach(batches, events => engine.AddEvents(events)));

double Import(RecsysEvent[][] batches) => Timed(() =>
{
    using RecsysImport import = engine.BeginImport();
    Array.ForEach(batches, import.Append);
    import.Commit();
});

double Ask(string[] verb, RecsysRequest[] requests) => Enumerable.Range(0, 3).Min(_ => Timed(() =>
{
    bool predicts = verb[0] is "predict";
    if (verb is [_, "batch"])
    {
        Array.ForEach(predicts ? engine.PredictBatch(requests) : engine.RecommendBatch(requests), Touch);
        return;
    }
    foreach (RecsysRequest request in requests) Touch(predicts ? engine.Predict(request) : engine.Recommend(request));
}));

void Touch(RecsysAnswer answer)
{
    foreach (RecsysItem item in answer) idBytes += item.Item.Length;
}

static int? Number(string? field) => field is null ? null : int.Parse(field, CultureInfo.InvariantCulture);

static RecsysEvent EventOf(string?[] row) =>
    new() { User = row[0], Session = row[1], Item = row[2], Time = Number(row[3]), Rating = Number(row[4]) };

static RecsysRequest RequestOf(string?[] row) => new()
{
    User = row[0],
    Count = Number(row[1]),
    Rules = row[2],
    History = row[3]?.Split(' '),
    SimilarTo = row[4]?.Split(' '),
    Candidates = row[5]?.Split(' '),
};

static TRow[] Read<TRow>(string path, Func<string?[], TRow> convert)
{
    TRow[] rows = [.. File.ReadLines(path).Select(line => convert(Array.ConvertAll(line.Split('\t'), Given)))];
    GC.Collect(); // What reading left is not the binding's to collect.
    return rows;
}

static string? Given(string field) => field is "" ? null : field;

static double Timed(Action action)
{
    long start = Stopwatch.GetTimestamp();
    action();
    return Stopwatch.GetElapsedTime(start).TotalSeconds;
}
