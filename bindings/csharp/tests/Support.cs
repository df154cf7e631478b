using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;

namespace Recsys.Tests;

internal static class Support
{
    public const string Als = """{"model": "als", "options": {"factors": 4}}""";

    public static void Assert(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
    {
        if (!holds) throw new AssertionException(claim);
    }

    public static void Equal<T>(T expected, T actual) =>
        Assert(EqualityComparer<T>.Default.Equals(expected, actual), $"expected {expected}, got {actual}");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new AssertionException($"no {typeof(T).Name} was thrown");
    }

    public static void Refused(RecsysStatus status, string key, long? row, Action action)
    {
        var failure = Throws<RecsysException>(action);
        Equal((status, key, row), (failure.Status, failure.Key, failure.Row));
    }

    public static JsonNode Json(string text) => JsonNode.Parse(text)!;

    public static int EventCount(RecsysEngine engine) => (int)Json(engine.Describe())["events"]!;

    public static string[] Ids(RecsysAnswer answer) => answer.Select(item => item.Item).ToArray();

    /// <summary>User u likes the items of its own parity, from i0 to i19, but for item u % 20.</summary>
    public static RecsysEvent[] ShopEvents() =>
    [
        .. from user in Enumerable.Range(0, 40)
           from item in Enumerable.Range(0, 20)
           where item % 2 == user % 2 && item != user % 20
           select new RecsysEvent { User = $"u{user}", Item = $"i{item}", Time = 1000 + item },
    ];

    public static RecsysEngine Shop(string? path = null)
    {
        RecsysEngine engine = path is null ? RecsysEngine.OpenInMemory() : RecsysEngine.Open(path);
        engine.AddEvents(ShopEvents());
        return engine;
    }
}

internal sealed class AssertionException(string message) : Exception(message);

/// <summary>Unlike <see cref="Progress{T}"/>, it runs its action at once.</summary>
internal sealed class OnProgress(Action<RecsysProgress> action) : IProgress<RecsysProgress>
{
    public void Report(RecsysProgress value) => action(value);
}

internal sealed class TemporaryFile : IDisposable
{
    private readonly DirectoryInfo _folder = Directory.CreateTempSubdirectory();

    public string Path => System.IO.Path.Combine(_folder.FullName, "shöp.db");

    /// <summary>The last engine to close a file removes its write-ahead log.</summary>
    public bool IsOpen => File.Exists(Path + "-wal");

    public void Dispose() => _folder.Delete(recursive: true);
}
