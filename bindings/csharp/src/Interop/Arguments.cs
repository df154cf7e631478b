using System;
using System.Collections.Generic;
using System.Text;

namespace Recsys.Interop
{
    /// <summary>
    /// Converts the arguments of one call, and holds them until it is disposed. What C could not represent is refused
    /// as the library refuses what it can: with a status, a key and a row.
    /// </summary>
    internal unsafe ref struct Arguments
    {
        /// <summary>Enough for a usual event or request.</summary>
        public const int StackBytes = 512;

        private static readonly UTF8Encoding StrictUtf8 = new(false, throwOnInvalidBytes: true);

        private Arena _arena;
        private bool _isData;
        private int? _row;

        public Arguments(byte* stack) : this() => _arena = new Arena(stack, StackBytes);

        public void Dispose() => _arena.Dispose();

        public byte* Required(string text, string key) => Text(text ?? throw new ArgumentNullException(key), key);

        public byte* Text(string? text, string key) => text is null ? null : Encode(text, key);

        public Native.Ids Ids(IReadOnlyList<string> ids, string key)
        {
            int count = CountOf(ids, key);
            byte** array = (byte**)_arena.Allocate<IntPtr>(count);
            int? outerRow = _row;
            for (int i = 0; i < count; i++)
            {
                _row = outerRow ?? i;
                array[i] = Encode(ids[i] ?? throw Refusal(key, "holds a null"), key);
            }
            _row = outerRow;
            return new Native.Ids { Array = array, Count = (ulong)count };
        }

        public Native.Event* Events(IReadOnlyList<RecsysEvent> events, out ulong count)
        {
            int length = CountOf(events, nameof(events));
            var array = _arena.Allocate<Native.Event>(length);
            for (int i = 0; i < length; i++) Convert(events[i], i, array + i);
            count = (ulong)length;
            return array;
        }

        public void Convert(in RecsysEvent from, int row, Native.Event* to)
        {
            (_isData, _row) = (true, row);
            to->User = Text(from.User, "user");
            to->Session = Text(from.Session, "session");
            to->Item = Text(from.Item, "item");
            to->Type = Text(from.Type, "type");
            to->Text = Text(from.Text, "text");
            to->Context = Text(from.Context, "context");
            to->Source = Text(from.Source, "source");
            to->Sequence = from.Sequence;
            to->Time = from.Time.GetValueOrDefault();
            to->Value = from.Value.GetValueOrDefault();
            to->Rating = from.Rating.GetValueOrDefault();
            to->Flags = (from.Time.HasValue ? Native.EventFlags.HasTime : 0)
                | (from.Value.HasValue ? Native.EventFlags.HasValue : 0)
                | (from.Rating.HasValue ? Native.EventFlags.HasRating : 0)
                | (from.Untimed ? Native.EventFlags.Untimed : 0);
        }

        public Native.Attributes* Rows(IReadOnlyList<RecsysAttributes> rows, out ulong count)
        {
            int length = CountOf(rows, nameof(rows));
            var array = _arena.Allocate<Native.Attributes>(length);
            for (int i = 0; i < length; i++)
            {
                (_isData, _row) = (true, i);
                RecsysAttributes row = rows[i];
                array[i].Id = Text(row.Id, "id");
                array[i].Json = Text(row.Attributes, "attributes");
            }
            count = (ulong)length;
            return array;
        }

        public Native.Request* Requests(IReadOnlyList<RecsysRequest> requests, out int count)
        {
            count = CountOf(requests, nameof(requests));
            var array = _arena.Allocate<Native.Request>(count);
            for (int i = 0; i < count; i++)
            {
                _row = i;
                Convert(requests[i], array + i);
            }
            return array;
        }

        public void Convert(in RecsysRequest from, Native.Request* to)
        {
            to->Size = (ulong)sizeof(Native.Request);
            to->Flags = (from.Time.HasValue ? Native.RequestFlags.HasTime : 0)
                | (from.Count.HasValue ? Native.RequestFlags.HasCount : 0)
                | (from.Candidates is null ? 0 : Native.RequestFlags.HasCandidates);
            to->User = Text(from.User, "user");
            to->Session = Text(from.Session, "session");
            to->History = OptionalIds(from.History, "history");
            to->SimilarTo = OptionalIds(from.SimilarTo, "similar_to");
            to->Candidates = OptionalIds(from.Candidates, "candidates");
            to->Exclude = OptionalIds(from.Exclude, "exclude");
            to->Count = Unsigned(from.Count.GetValueOrDefault(), "count");
            to->Offset = Unsigned(from.Offset, "offset");
            to->Time = from.Time.GetValueOrDefault();
            to->Seed = from.Seed;
            to->Context = Text(from.Context, "context");
            to->Rules = Text(from.Rules, "rules");
        }

        private static int CountOf<T>(IReadOnlyList<T> list, string key)
        {
            int count = (list ?? throw new ArgumentNullException(key)).Count;
            if ((uint)count <= RecsysLimits.MaxArraySize) return count;
            string message = $"{key} has {count} elements, and the limit is {RecsysLimits.MaxArraySize}";
            throw new RecsysException(RecsysStatus.TooLarge, message, key);
        }

        private Native.Ids OptionalIds(IReadOnlyList<string>? ids, string key) => ids is null ? default : Ids(ids, key);

        private readonly ulong Unsigned(int number, string key) =>
            number >= 0 ? (ulong)number : throw Refusal(key, "is negative");

        private byte* Encode(string text, string key)
        {
            // Most strings are a few ASCII characters, for which this loop beats the calls below several times over.
            const int Short = 128;
            if (text.Length > Short) return EncodeAny(text, key);
            byte* bytes = _arena.Allocate<byte>(text.Length + 1);
            for (int i = 0; i < text.Length; i++)
            {
                if (text[i] is '\0' or > '\x7F') return EncodeAny(text, key);
                bytes[i] = (byte)text[i];
            }
            bytes[text.Length] = 0;
            return bytes;
        }

        private byte* EncodeAny(string text, string key)
        {
            if (text.Contains('\0')) throw Refusal(key, "holds a NUL character");
            try
            {
                int length = StrictUtf8.GetByteCount(text);
                byte* bytes = _arena.Allocate<byte>(length + 1L);
                bytes[StrictUtf8.GetBytes(text, new Span<byte>(bytes, length))] = 0;
                return bytes;
            }
            catch (EncoderFallbackException)
            {
                throw Refusal(key, "holds half of a surrogate pair, which UTF-8 cannot represent");
            }
        }

        private readonly RecsysException Refusal(string key, string fault) =>
            new(_isData ? RecsysStatus.InvalidData : RecsysStatus.InvalidArgument, $"{key} {fault}", key, _row);
    }
}
