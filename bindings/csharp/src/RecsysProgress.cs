namespace Recsys
{
    /// <summary>How far a long call has come.</summary>
    public readonly struct RecsysProgress
    {
        /// <summary>Describes a moment of a call.</summary>
        public RecsysProgress(string stage, double fraction, double seconds) =>
            (Stage, Fraction, Seconds) = (stage, fraction, seconds);

        /// <summary>What is being done, for a person.</summary>
        public string Stage { get; }

        /// <summary>Of this stage, from 0 to 1.</summary>
        public double Fraction { get; }

        /// <summary>Since the call began.</summary>
        public double Seconds { get; }
    }
}
