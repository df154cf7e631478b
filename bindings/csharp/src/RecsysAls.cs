using System;
using Recsys.Interop;
using static Recsys.Interop.Native;
using static Recsys.Interop.Returns;

namespace Recsys
{
    /// <summary>
    /// The parts for training "als" on events that are spread over many engines. "Across machines" in recsys_c.h says
    /// how they fit together, and <see cref="RecsysEngine.StoreAls"/> serves the outcome.
    /// </summary>
    public static unsafe class RecsysAls
    {
        /// <summary>Settles a training, and returns the options with every default filled in.</summary>
        /// <param name="options">Totals: <c>{"visitors": 2, "items": 5, "likes": 7, "confidence": 9.5}</c>.</param>
        public static string Plan(string options)
        {
            using var arguments = new Arguments();
            byte* json = arguments.Required(options, nameof(options));
            return Report(recsys_als_plan(json, out var plan, out var error), plan, error);
        }

        /// <summary>Takes one step on one block, on the calling thread.</summary>
        public static void Solve(string plan, in RecsysAlsBlock block)
        {
            using var arguments = new Arguments();
            fixed (uint* starts = block.Starts, columns = block.Columns)
            fixed (float* confidences = block.Confidences, others = block.Fixed)
            fixed (float* vectors = block.Vectors, gram = block.Gram)
            {
                var converted = new AlsBlock
                {
                    Size = (ulong)sizeof(AlsBlock),
                    Step = (ulong)block.Step,
                    Number = block.Number,
                    Starts = Counted(starts, block.Starts.Length),
                    Columns = Counted(columns, block.Columns.Length),
                    Confidences = Counted(confidences, block.Confidences.Length),
                    Fixed = Counted(others, block.Fixed.Length),
                    Vectors = Counted(vectors, block.Vectors.Length),
                    Gram = Counted(gram, block.Gram.Length),
                };
                Check(recsys_als_solve(arguments.Required(plan, nameof(plan)), &converted, out var error), error);
            }
        }

        private static Numbers Counted(void* array, int count) => new() { Array = array, Count = (ulong)count };
    }

    /// <summary>A training is one start, and then the other two in turn for each epoch.</summary>
    public enum RecsysAlsStep
    {
        /// <summary>Draws the vectors of items at random.</summary>
        Start = 1,
        /// <summary>The rows are visitors, whose vectors begin as zeros, and items are fixed.</summary>
        Visitors = 2,
        /// <summary>The rows are items, and visitors are fixed.</summary>
        Items = 3,
    }

    /// <summary>Some rows of one side. A vector is "factors" floats.</summary>
    public ref struct RecsysAlsBlock
    {
        /// <summary>What to do.</summary>
        public RecsysAlsStep Step { get; set; }

        /// <summary>Tells the blocks apart, so that the start draws other vectors for each.</summary>
        public ulong Number { get; set; }

        /// <summary>Row r has the likes from <c>Starts[r]</c> up to <c>Starts[r + 1]</c>.</summary>
        public ReadOnlySpan<uint> Starts { get; set; }

        /// <summary>For each like, which vector of <see cref="Fixed"/> it is with.</summary>
        public ReadOnlySpan<uint> Columns { get; set; }

        /// <summary>For each like, as scanned.</summary>
        public ReadOnlySpan<float> Confidences { get; set; }

        /// <summary>Those vectors of the other side that the likes need.</summary>
        public ReadOnlySpan<float> Fixed { get; set; }

        /// <summary>One for each row. In: those of the last epoch. Out: better ones.</summary>
        public Span<float> Vectors { get; set; }

        /// <summary>"factors" squared. In: the sum of what the other side's blocks gave. Out: this block's.</summary>
        public Span<float> Gram { get; set; }
    }
}
