using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

namespace Recsys.Tests;

/// <summary>Runs the steps of tests/scenario/scenario.json, and prints a line for each.</summary>
internal sealed class Scenario
{
    private static readonly JsonSerializerOptions Format = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        Converters = { new ObjectAsText() },
    };

    private readonly Dictionary<string, RecsysEngine> _engines = [];
    private byte[] _model = [];

    public void Run(string path)
    {
        foreach (JsonNode? step in Json(File.ReadAllText(path)).AsArray())
        {
            Console.WriteLine(JsonSerializer.Serialize(Outcome(step!), Format));
        }
    }

    private object Outcome(JsonNode step)
    {
        try
        {
            return new { Ok = Call(step) };
        }
        catch (Exception thrown) when ((thrown.InnerException ?? thrown) is RecsysException failure)
        {
            return new { Error = new { failure.Status, failure.Key, Row = failure.Row ?? -1, failure.Message } };
        }
    }

    private object? Call(JsonNode step)
    {
        T Get<T>(string key) => step[key].Deserialize<T>(Format)!;
        string? Optional(string key) => Get<string?>(key);
        RecsysAttributes[] Rows() =>
            [.. Get<Row[]>("rows").Select(row => new RecsysAttributes(row.Id, row.Attributes))];

        string call = Get<string>("call"), name = Optional("engine") ?? "main";
        string? options = Optional("options"), path = Optional("path");
        if (call == "version") return RecsysEngine.Version;
        if (call == "open")
        {
            _engines[name] = path is null ? RecsysEngine.OpenInMemory(options) : RecsysEngine.Open(path, options);
            return null;
        }

        RecsysEngine engine = _engines[name];
        return call switch
        {
            "close" => Nothing(engine.Dispose),
            "configure" => Nothing(() => engine.Configure(Get<string>("changes"))),
            "refresh" => Nothing(engine.Refresh),
            "describe" => Json(engine.Describe()),
            "add_events" => engine.AddEvents(Get<RecsysEvent[]>("events")),
            "import" => Import(engine, options, Get<RecsysEvent[][]>("batches"), step["abort"] is not null),
            "put_items" => Nothing(() => engine.PutItems(Rows())),
            "put_users" => Nothing(() => engine.PutUsers(Rows())),
            "remove_items" => Json(engine.RemoveItems(Get<string[]>("items"))),
            "merge_users" => Json(engine.MergeUsers(Get<string[]>("users"), Get<string>("into"))),
            "forget_users" => Json(engine.ForgetUsers(Get<string[]>("users"))),
            "scan" => engine.Scan(options ?? "{}").Select(Json).ToList(),
            "backup" => Nothing(() => engine.Backup(path!)),
            "train" => Train(engine, options, step["cancel"] is not null),
            "rollback" => Json(engine.Rollback(Optional("slot"))),
            "drop_model" => Nothing(() => engine.DropModel(Optional("slot"))),
            "export_model" when path is null => Nothing(() => _model = engine.ExportModelBytes(options)),
            "export_model" => Nothing(() => engine.ExportModel(path, options)),
            "import_model" when path is null => Json(engine.ImportModelBytes(_model, options)),
            "import_model" => Json(engine.ImportModel(path, options)),
            "evaluate" => Json(engine.Evaluate(options, Optional("test") is string test ? _engines[test] : null)),
            "check_rules" => Json(engine.CheckRules(Get<string>("rules"))),
            "recommend" => Printed(engine.Recommend(Get<RecsysRequest>("request"))),
            "predict" => Printed(engine.Predict(Get<RecsysRequest>("request"))),
            "recommend_batch" => engine.RecommendBatch(Get<RecsysRequest[]>("requests")).Select(Printed),
            "predict_batch" => engine.PredictBatch(Get<RecsysRequest[]>("requests")).Select(Printed),
            _ => throw new NotSupportedException(call),
        };
    }

    private static object? Nothing(Action action)
    {
        action();
        return null;
    }

    private static JsonNode? Import(RecsysEngine engine, string? options, RecsysEvent[][] batches, bool abort)
    {
        using RecsysImport import = engine.BeginImport(options);
        foreach (RecsysEvent[] batch in batches) import.Append(batch);
        return abort ? null : Json(import.Commit());
    }

    private static JsonNode Train(RecsysEngine engine, string? options, bool cancel)
    {
        using var cancellation = new CancellationTokenSource();
        OnProgress? progress = cancel ? new(_ => cancellation.Cancel()) : null;
        return Json(engine.Train(options, progress, cancellation.Token));
    }

    private static object Printed(RecsysAnswer answer) =>
        new { Items = answer.Select(Printed), answer.Slot, answer.ModelVersion, answer.UnknownIds };

    private static object Printed(RecsysItem item) => item.Explanation is null
        ? new { item.Item, item.Score, item.Source }
        : new { item.Item, item.Score, item.Source, Explanation = Json(item.Explanation) };

    private sealed record Row(string Id, string? Attributes);

    /// <summary>Reads an object as its text, where the binding takes JSON in a string.</summary>
    private sealed class ObjectAsText : JsonConverter<string>
    {
        public override string? Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            reader.TokenType == JsonTokenType.String
                ? reader.GetString()
                : JsonElement.ParseValue(ref reader).GetRawText();

        public override void Write(Utf8JsonWriter writer, string value, JsonSerializerOptions options) =>
            writer.WriteStringValue(value);
    }
}
