namespace Recsys
{
    /// <summary>Something that a user did. It needs a user or a session, and an item unless it is a search.</summary>
    public struct RecsysEvent
    {
        /// <summary>Who did it.</summary>
        public string? User { get; set; }

        /// <summary>The visit. With a user too, the session's anonymous events become that user's.</summary>
        public string? Session { get; set; }

        /// <summary>What it was done to.</summary>
        public string? Item { get; set; }

        /// <summary>Built in, such as "purchase", or declared. By default "rate" with a rating, else "view".</summary>
        public string? Type { get; set; }

        /// <summary>A review, or the words of a search.</summary>
        public string? Text { get; set; }

        /// <summary>Attributes of the moment, as a flat JSON object: <c>{"device": "phone"}</c>.</summary>
        public string? Context { get; set; }

        /// <summary>Where it comes from, such as a queue's partition. With one, a replay counts once.</summary>
        public string? Source { get; set; }

        /// <summary>Its place in the source. It is skipped if an earlier call stored this or a later one.</summary>
        public ulong Sequence { get; set; }

        /// <summary>Unix seconds. By default, an added event happens now, and an imported one is untimed.</summary>
        public double? Time { get; set; }

        /// <summary>An amount, never negative: seconds watched, hours played, a quantity.</summary>
        public double? Value { get; set; }

        /// <summary>Within the setting "rating_scale".</summary>
        public double? Rating { get; set; }

        /// <summary>Says that the time is unknown.</summary>
        public bool Untimed { get; set; }
    }
}
