using System;
using System.Collections;
using System.Collections.Generic;
using Recsys.Interop;

namespace Recsys
{
    /// <summary>
    /// The items that answer one request, best first. It is plain managed memory, and outlives its engine. A query that
    /// is given one to reuse makes no garbage; no other thread may use it meanwhile.
    /// </summary>
    public sealed class RecsysAnswer : IReadOnlyList<RecsysItem>
    {
        private Entry[] _entries = Array.Empty<Entry>();
        private byte[] _ids = Array.Empty<byte>();
        private int _generation;

        /// <summary>How many items there are.</summary>
        public int Count { get; private set; }

        /// <summary>The slot that answered.</summary>
        public string Slot { get; private set; } = "";

        /// <summary>The version of the slot's model; 0 if it holds none.</summary>
        public long ModelVersion { get; private set; }

        /// <summary>How many ids of the request were ignored.</summary>
        public int UnknownIds { get; private set; }

        internal bool IsClear => Slot.Length == 0;

        /// <summary>The item at a rank, from 0.</summary>
        public RecsysItem this[int index] => (uint)index < (uint)Count
            ? new RecsysItem(this, _generation, index)
            : throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>Enumerates the items without garbage.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<RecsysItem> IEnumerable<RecsysItem>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal void Clear()
        {
            _generation++;
            (Count, Slot, ModelVersion, UnknownIds) = (0, "", 0, 0);
        }

        internal unsafe void Assign(Native.Answer* answer)
        {
            int count = checked((int)answer->Count);
            ulong bytes = 0;
            for (int i = 0; i < count; i++) bytes += answer->ItemAt(i)->IdLength;
            Reserve(ref _entries, count);
            Reserve(ref _ids, checked((int)bytes));

            int start = 0;
            byte* lastSource = null;
            string source = "";
            for (int i = 0; i < count; i++)
            {
                Native.Item* item = answer->ItemAt(i);
                if (item->Source != lastSource) source = StringCache.Get(lastSource = item->Source);
                ref Entry entry = ref _entries[i];
                entry.IdStart = start;
                entry.IdLength = (int)item->IdLength;
                entry.Score = item->Score;
                entry.Source = source;
                entry.Explanation = item->Explanation is null ? null : Returns.Text(item->Explanation);
                new ReadOnlySpan<byte>(item->Id, entry.IdLength).CopyTo(_ids.AsSpan(start));
                start += entry.IdLength;
            }
            Slot = StringCache.Get(answer->Slot);
            ModelVersion = (long)answer->ModelVersion;
            UnknownIds = (int)answer->UnknownIds;
            Count = count;
        }

        internal ref readonly Entry EntryAt(int generation, int index)
        {
            CheckGeneration(generation);
            return ref _entries[index];
        }

        internal ReadOnlySpan<byte> IdOf(in Entry entry) => new(_ids, entry.IdStart, entry.IdLength);

        private static void Reserve<T>(ref T[] array, int length)
        {
            if (array.Length < length) array = new T[Math.Max(length, unchecked(2 * array.Length))];
        }

        private void CheckGeneration(int generation)
        {
            if (generation != _generation) throw new InvalidOperationException("The answer has been reused since.");
        }

        /// <summary>Enumerates the items of an answer.</summary>
        public struct Enumerator : IEnumerator<RecsysItem>
        {
            private readonly RecsysAnswer _answer;
            private readonly int _generation;
            private int _index;

            internal Enumerator(RecsysAnswer answer) =>
                (_answer, _generation, _index) = (answer, answer._generation, -1);

            /// <inheritdoc/>
            public readonly RecsysItem Current => new(_answer, _generation, _index);

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext()
            {
                _answer.CheckGeneration(_generation);
                return ++_index < _answer.Count;
            }

            /// <inheritdoc/>
            public void Reset() => _index = -1;

            /// <inheritdoc/>
            public readonly void Dispose() { }
        }

        internal struct Entry
        {
            public int IdStart, IdLength;
            public double Score;
            public string Source;
            public string? Explanation;
        }
    }
}
