namespace Recsys
{
    /// <summary>Attributes to put for one item or user.</summary>
    public readonly struct RecsysAttributes
    {
        /// <summary>Pairs an id with its attributes.</summary>
        public RecsysAttributes(string id, string? attributes = null) => (Id, Attributes) = (id, attributes);

        /// <summary>The item or the user.</summary>
        public string Id { get; }

        /// <summary>
        /// A flat JSON object of strings, numbers, booleans and lists of strings. It is merged into what is stored, and
        /// a null in it removes its key.
        /// </summary>
        public string? Attributes { get; }
    }
}
