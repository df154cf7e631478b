using System;

namespace Recsys
{
    /// <summary>Why a call failed. The set is open: a newer library may return other values.</summary>
    public enum RecsysStatus
    {
        /// <summary>No failure.</summary>
        Ok = 0,
        /// <summary>The call is wrong: an unknown option, a malformed rule.</summary>
        InvalidArgument = 1,
        /// <summary>An event or a row of attributes is wrong.</summary>
        InvalidData = 2,
        /// <summary>Input past one of the <see cref="RecsysLimits"/>.</summary>
        TooLarge = 3,
        /// <summary>No such file or slot.</summary>
        NotFound = 4,
        /// <summary>The model cannot learn from these events.</summary>
        UnsuitableData = 5,
        /// <summary>Met as the inner exception of an <see cref="OperationCanceledException"/>.</summary>
        Cancelled = 6,
        /// <summary>An allocation failed, or the work would pass "memory_limit".</summary>
        OutOfMemory = 7,
        /// <summary>The file cannot be read or written, or the disk is full.</summary>
        IO = 8,
        /// <summary>Another process held the file for longer than "busy_timeout".</summary>
        Busy = 9,
        /// <summary>A write to an engine or a file that is read-only.</summary>
        ReadOnly = 10,
        /// <summary>Not a recsys file, or one of a newer format. It is left untouched.</summary>
        ForeignFile = 11,
        /// <summary>A recsys file that is damaged.</summary>
        Corrupt = 12,
        /// <summary>Training reached numbers that are not finite.</summary>
        Diverged = 13,
        /// <summary>A fault of the library.</summary>
        Internal = 14,
        /// <summary>The write is stored, so do not repeat it, but queries see it only after the next refresh.</summary>
        NotApplied = 15,
    }

    /// <summary>A call failed. It changed nothing, but for <see cref="RecsysStatus.NotApplied"/>.</summary>
    public sealed class RecsysException : Exception
    {
        /// <summary>Describes a failure.</summary>
        public RecsysException(RecsysStatus status, string message, string key = "", long? row = null)
            : base(row is null ? message : $"row {row}: {message}")
        {
            Status = status;
            Key = key;
            Row = row;
        }

        /// <summary>The kind of failure.</summary>
        public RecsysStatus Status { get; }

        /// <summary>The field, JSON key or file at fault, such as "rating"; empty if there is none.</summary>
        public string Key { get; }

        /// <summary>The index of the element at fault in the list that the call was given, if there is one.</summary>
        public long? Row { get; }
    }
}
