using System;
using Recsys.Interop;

namespace Recsys
{
    /// <summary>
    /// A view of one item of an answer. Once that is reused, reading it throws <see cref="InvalidOperationException"/>.
    /// </summary>
    public readonly struct RecsysItem
    {
        private readonly RecsysAnswer _answer;
        private readonly int _generation;
        private readonly int _index;

        internal RecsysItem(RecsysAnswer answer, int generation, int index) =>
            (_answer, _generation, _index) = (answer, generation, index);

        /// <summary>The id. It comes from a bounded cache, so one that was read before is usually no garbage.</summary>
        public string Item => StringCache.Get(ItemUtf8);

        /// <summary>The id in the answer's own buffer, which is never garbage, and is overwritten on reuse.</summary>
        public ReadOnlySpan<byte> ItemUtf8 => _answer.IdOf(Entry);

        /// <summary>Higher is better, within one source. For a prediction, the rating.</summary>
        public double Score => Entry.Score;

        /// <summary>The model's name, "neighbours", "content", "trending" or "explore".</summary>
        public string Source => Entry.Source;

        /// <summary>The reasons as a JSON object, if the rules ask for them.</summary>
        public string? Explanation => Entry.Explanation;

        private ref readonly RecsysAnswer.Entry Entry => ref _answer.EntryAt(_generation, _index);

        /// <summary>The id.</summary>
        public override string ToString() => Item;
    }
}
