using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Recsys.Interop
{
    /// <summary>
    /// Makes strings of the names in answers, and the same string of the same name. When full it starts anew, so the
    /// names in use always come to fit if they can. Threads share it without a lock: every hit is compared in full, so
    /// a race can only cost a miss.
    /// </summary>
    internal static unsafe class StringCache
    {
        private const int Capacity = 1 << 16;
        private const int LongestKept = 256;
        private const int SlotBits = 18;
        private const int MostProbes = 32;

        private static readonly string?[] Slots = new string?[(1 << SlotBits) + MostProbes];
        private static int s_additions;

        public static string Get(byte* terminated)
        {
            int length = 0;
            while (terminated[length] != 0) length++;
            return Get(new ReadOnlySpan<byte>(terminated, length));
        }

        public static string Get(ReadOnlySpan<byte> utf8)
        {
            if (utf8.Length <= LongestKept)
            {
                int first = (int)(Hash(utf8) >> (64 - SlotBits));
                for (int slot = first; slot < first + MostProbes; slot++)
                {
                    string? text = Slots[slot];
                    if (text is null) return Add(slot, Encoding.UTF8.GetString(utf8));
                    if (Spells(utf8, text)) return text;
                }
            }
            return Encoding.UTF8.GetString(utf8);
        }

        private static string Add(int slot, string text)
        {
            Slots[slot] = text;
            if (Interlocked.Increment(ref s_additions) % Capacity == 0) Array.Clear(Slots, 0, Slots.Length);
            return text;
        }

        /// <summary>Takes eight bytes at a time. Its top bits depend on them all.</summary>
        private static ulong Hash(ReadOnlySpan<byte> bytes)
        {
            ulong hash = 0, tail = 0;
            for (; bytes.Length >= sizeof(ulong); bytes = bytes[sizeof(ulong)..])
            {
                hash = Mix(hash ^ MemoryMarshal.Read<ulong>(bytes));
            }
            foreach (byte next in bytes) tail = (tail << 8) | next;
            return Mix(hash ^ tail);
        }

        private static ulong Mix(ulong bits) => unchecked((bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15);

        private static bool Spells(ReadOnlySpan<byte> utf8, string text)
        {
            const int Short = 16;
            if (utf8.Length > Short) return DecodesTo(utf8, text);
            for (int i = 0; i < utf8.Length; i++)
            {
                if (utf8[i] > 0x7F) return DecodesTo(utf8, text);
                if (i == text.Length || utf8[i] != text[i]) return false;
            }
            return utf8.Length == text.Length;
        }

        private static bool DecodesTo(ReadOnlySpan<byte> utf8, string text)
        {
            Span<char> decoded = stackalloc char[utf8.Length];
            return text.AsSpan().SequenceEqual(decoded[..Encoding.UTF8.GetChars(utf8, decoded)]);
        }
    }
}
