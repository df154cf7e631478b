using System.Runtime.InteropServices;
using System.Text;

namespace Recsys.Tests;

/// <summary>
/// An Arrow stream of one batch, in which users a and b have items x and y. Every field of Arrow's structs is one
/// 64-bit word, so they are written as arrays.
/// </summary>
internal sealed unsafe class ArrowTable : IDisposable
{
    private const int SchemaWords = 9, SchemaRelease = 7, ArrayWords = 10, ArrayRelease = 8;
    private const int StreamRelease = 3, StreamData = 4;

    private readonly List<GCHandle> _handles = [];
    private readonly nint[] _schema;
    private nint[] _nextBatch;

    public ArrowTable(string userFormat)
    {
        _schema = Schema("+s", "", Pin(Schema(userFormat, "user")), Pin(Schema("u", "item")));
        _nextBatch = Array([0], Column("ab"), Column("xy"));
        _handles.Add(GCHandle.Alloc(this));
        Stream = Pin(
        [
            (nint)(delegate* unmanaged<nint*, nint*, int>)&GetSchema,
            (nint)(delegate* unmanaged<nint*, nint*, int>)&GetNext,
            (nint)(delegate* unmanaged<nint*, nint>)&GetLastError,
            (nint)(delegate* unmanaged<nint*, void>)&Release,
            GCHandle.ToIntPtr(_handles[^1]),
        ]);
    }

    public nint Stream { get; }

    public int Releases { get; private set; }

    public void Dispose() => _handles.ForEach(handle => handle.Free());

    private static ArrowTable Of(nint* stream) => (ArrowTable)GCHandle.FromIntPtr(stream[StreamData]).Target!;

    [UnmanagedCallersOnly]
    private static int GetSchema(nint* stream, nint* schema)
    {
        Of(stream)._schema.CopyTo(new Span<nint>(schema, SchemaWords));
        return 0;
    }

    [UnmanagedCallersOnly]
    private static int GetNext(nint* stream, nint* batch)
    {
        Of(stream)._nextBatch.CopyTo(new Span<nint>(batch, ArrayWords));
        Of(stream)._nextBatch = new nint[ArrayWords];
        return 0;
    }

    [UnmanagedCallersOnly]
    private static nint GetLastError(nint* stream) => 0;

    [UnmanagedCallersOnly]
    private static void Release(nint* stream)
    {
        Of(stream).Releases++;
        stream[StreamRelease] = 0;
    }

    [UnmanagedCallersOnly]
    private static void ReleaseSchema(nint* schema) => schema[SchemaRelease] = 0;

    [UnmanagedCallersOnly]
    private static void ReleaseArray(nint* array) => array[ArrayRelease] = 0;

    private nint[] Schema(string format, string name, params nint[] children) =>
    [
        Text(format), Text(name), 0, 0, children.Length, Pin(children), 0,
        (nint)(delegate* unmanaged<nint*, void>)&ReleaseSchema, 0,
    ];

    private nint[] Array(nint[] buffers, params nint[] children) =>
    [
        2, 0, 0, buffers.Length, children.Length, Pin(buffers), Pin(children), 0,
        (nint)(delegate* unmanaged<nint*, void>)&ReleaseArray, 0,
    ];

    private nint Column(string letters) => Pin(Array([0, Pin<int>([0, 1, 2]), Text(letters)]));

    private nint Text(string text) => Pin(Encoding.UTF8.GetBytes(text + '\0'));

    private nint Pin<T>(T[] array) where T : unmanaged
    {
        _handles.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
        return _handles[^1].AddrOfPinnedObject();
    }
}
