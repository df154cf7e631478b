using System;
using System.Runtime.InteropServices;

namespace Recsys.Interop
{
    /// <summary>The declarations of recsys_c.h.</summary>
    internal static unsafe class Native
    {
        private const string Library = "recsys";
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        [Flags]
        public enum EventFlags : ulong { HasTime = 1, HasValue = 2, HasRating = 4, Untimed = 8 }

        [Flags]
        public enum RequestFlags : ulong { HasTime = 1, HasCandidates = 2, HasCount = 4 }

        [StructLayout(LayoutKind.Sequential)]
        public struct Event
        {
            public byte* User, Session, Item, Type, Text, Context, Source;
            public ulong Sequence;
            public double Time, Value, Rating;
            public EventFlags Flags;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Attributes
        {
            public byte* Id, Json;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Progress
        {
            public ulong Size;
            public byte* Stage;
            public double Fraction, Seconds;
        }

        /// <summary>A pointer and the count that follows it.</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Ids
        {
            public byte** Array;
            public ulong Count;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Request
        {
            public ulong Size;
            public RequestFlags Flags;
            public byte* User, Session;
            public Ids History, SimilarTo, Candidates, Exclude;
            public ulong Count, Offset;
            public double Time;
            public ulong Seed;
            public byte* Context, Rules;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Item
        {
            public byte* Id;
            public ulong IdLength;
            public byte* Source;
            public double Score;
            public byte* Explanation;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Answer
        {
            public ulong Size;
            public byte* Items;
            public ulong ItemSize, Count;
            public byte* Slot;
            public ulong ModelVersion, UnknownIds;

            public readonly Item* ItemAt(int index) => (Item*)(Items + (ulong)index * ItemSize);
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct AlsBlock
        {
            public ulong Size, Step, Number;
            public Numbers Starts, Columns, Confidences, Fixed, Vectors, Gram;
        }

        /// <summary>A pointer and the count that follows it.</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Numbers
        {
            public void* Array;
            public ulong Count;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct ArrowArrayStream
        {
            public IntPtr GetSchema, GetNext, GetLastError, Release, PrivateData;
        }

        // Not a function pointer, on which Mono 6 crashes.
        [UnmanagedFunctionPointer(Cdecl)]
        public delegate void ReleaseStream(IntPtr stream);

        [UnmanagedFunctionPointer(Cdecl)]
        public delegate int ProgressCallback(Progress* progress, IntPtr userData);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* recsys_version();

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* recsys_error_message(IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* recsys_error_key(IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long recsys_error_row(IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void recsys_error_free(IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void recsys_string_free(byte* text);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_open(
            byte* path, byte* options, out EngineHandle engine, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void recsys_close(IntPtr engine);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_configure(EngineHandle engine, byte* changes, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_refresh(EngineHandle engine, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_describe(EngineHandle engine, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_add_events(
            EngineHandle engine, Event* events, ulong count, ulong eventSize, out ulong skipped, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_import_begin(
            EngineHandle engine, byte* options, out ImportHandle import, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_import_append(
            ImportHandle import, Event* events, ulong count, ulong eventSize, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_import_commit(ImportHandle import, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void recsys_import_abort(IntPtr import);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_put_items(
            EngineHandle engine, Attributes* rows, ulong count, ulong rowSize, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_put_users(
            EngineHandle engine, Attributes* rows, ulong count, ulong rowSize, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_remove_items(
            EngineHandle engine, byte** items, ulong count, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_merge_users(
            EngineHandle engine, byte** users, ulong count, byte* into, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_forget_users(
            EngineHandle engine, byte** users, ulong count, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_scan(
            EngineHandle engine, byte* options, out CursorHandle cursor, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_cursor_next(
            CursorHandle cursor, ulong count, out byte* rows, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void recsys_cursor_free(IntPtr cursor);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_backup(EngineHandle engine, byte* path, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_train(
            EngineHandle engine, byte* options, IntPtr progress, IntPtr userData, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_rollback(
            EngineHandle engine, byte* slot, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_drop_model(EngineHandle engine, byte* slot, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_import_arrow(
            EngineHandle engine, ArrowArrayStream* stream, byte* options, IntPtr progress, IntPtr userData,
            out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_export_model(
            EngineHandle engine, byte* options, byte* path, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_export_model_bytes(
            EngineHandle engine, byte* options, out byte* bytes, out ulong size, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_import_model(
            EngineHandle engine, byte* options, byte* path, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_import_model_bytes(
            EngineHandle engine, byte* options, byte* bytes, ulong size, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_put_popularity(
            EngineHandle engine, Attributes* rows, ulong count, ulong rowSize, ulong events, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_als_plan(byte* options, out byte* plan, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_als_solve(byte* plan, AlsBlock* block, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_als_store(
            EngineHandle engine, byte* options, byte* plan, byte** items, ulong count, float* vectors,
            ulong vectorsCount, out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_evaluate(
            EngineHandle engine, EngineHandle test, byte* options, IntPtr progress, IntPtr userData,
            out byte* report, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_result_create(out ResultHandle result, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Answer* recsys_result_answer(IntPtr result, ulong index);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void recsys_result_free(IntPtr result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_recommend(
            EngineHandle engine, Request* request, IntPtr result, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_recommend_batch(
            EngineHandle engine, Request* requests, ulong count, ulong requestSize, IntPtr result, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_predict(
            EngineHandle engine, Request* request, IntPtr result, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_predict_batch(
            EngineHandle engine, Request* requests, ulong count, ulong requestSize, IntPtr result, out IntPtr error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern RecsysStatus recsys_check_rules(
            EngineHandle engine, byte* rules, out byte* report, out IntPtr error);
    }
}
