using System.Collections.Generic;

namespace Recsys
{
    /// <summary>A question. Every property may be left out. Unknown ids are ignored, and counted.</summary>
    public struct RecsysRequest
    {
        /// <summary>Who asks.</summary>
        public string? User { get; set; }

        /// <summary>The visit that asks.</summary>
        public string? Session { get; set; }

        /// <summary>Items, oldest first, taken as viewed after any stored history. They are not stored.</summary>
        public IReadOnlyList<string>? History { get; set; }

        /// <summary>Items to find neighbours of. They are never returned themselves.</summary>
        public IReadOnlyList<string>? SimilarTo { get; set; }

        /// <summary>Rank only these. Null means all items, and an empty list gets an empty answer.</summary>
        public IReadOnlyList<string>? Candidates { get; set; }

        /// <summary>Never return these.</summary>
        public IReadOnlyList<string>? Exclude { get; set; }

        /// <summary>How many items. Null, the default, means 10.</summary>
        public int? Count { get; set; }

        /// <summary>How many to skip first: the pages of one list, stable while data, model and seed are.</summary>
        public int Offset { get; set; }

        /// <summary>The moment to score for, in Unix seconds. By default, that of the newest event.</summary>
        public double? Time { get; set; }

        /// <summary>For rules that draw at random.</summary>
        public ulong Seed { get; set; }

        /// <summary>Attributes of the moment, as a flat JSON object, for models that use them.</summary>
        public string? Context { get; set; }

        /// <summary>A JSON object, compiled once and cached: <c>{"filter": {"in_stock": true}}</c>.</summary>
        public string? Rules { get; set; }
    }
}
