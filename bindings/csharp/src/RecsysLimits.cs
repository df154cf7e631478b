namespace Recsys
{
    /// <summary>Input past a limit is refused with <see cref="RecsysStatus.TooLarge"/>.</summary>
    public static class RecsysLimits
    {
        /// <summary>The UTF-8 bytes of an id, or of the name of a type, a source or a slot.</summary>
        public const int MaxIdBytes = 1024;

        /// <summary>The UTF-8 bytes of an event's text, or of any one JSON argument.</summary>
        public const int MaxTextBytes = 1 << 20;

        /// <summary>JSON arrays and objects within each other.</summary>
        public const int MaxJsonDepth = 32;

        /// <summary>The elements of any one list.</summary>
        public const int MaxArraySize = 1 << 24;
    }
}
