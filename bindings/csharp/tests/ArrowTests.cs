namespace Recsys.Tests;

internal static class ArrowTests
{
    public static void ATableIsLoaded()
    {
        using var engine = RecsysEngine.OpenInMemory();
        using var table = new ArrowTable("u");
        Equal(2, (int)Json(engine.ImportArrow(table.Stream, """{"type": "like"}"""))["added"]!);
        var rows = engine.Scan("""{"what": "events"}""").Select(Json)
            .Select(row => $"{row["user"]} {row["type"]} {row["item"]}");
        Assert(rows.ToArray() is ["a like x", "b like y"]);
        Equal(1, table.Releases);
    }

    public static void TheStreamIsReleasedOnceWhateverFails()
    {
        static void Fails<T>(string format, Action<IntPtr> import) where T : Exception
        {
            using var table = new ArrowTable(format);
            Throws<T>(() => import(table.Stream));
            Equal(1, table.Releases);
        }

        using var engine = RecsysEngine.OpenInMemory();
        Fails<RecsysException>("no format", stream => engine.ImportArrow(stream));
        Fails<RecsysException>("u", stream => engine.ImportArrow(stream, "\0"));
        var failing = new OnProgress(_ => throw new FormatException());
        Fails<FormatException>("u", stream => engine.ImportArrow(stream, progress: failing));
        Fails<OperationCanceledException>("u", stream => engine.ImportArrow(stream, cancellationToken: new(true)));
        Throws<ArgumentNullException>(() => engine.ImportArrow(IntPtr.Zero));
        Equal(0, EventCount(engine));
        engine.Dispose();
        Fails<ObjectDisposedException>("u", stream => engine.ImportArrow(stream));
    }
}
