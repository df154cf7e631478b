/* recsys: an embedded recommender. This header is the reference manual of its C ABI.
 *
 * CONVENTIONS
 *
 * Strings    are NUL-terminated UTF-8. Ids are non-empty and compared byte for byte. Users, sessions and items are
 *            separate name spaces. The library keeps no pointer of yours after a call returns.
 *
 * Errors     A call that can fail returns a recsys_status. Its last argument may be NULL; otherwise it receives NULL on
 *            success, and on failure an error that you free. A failed call changes nothing, sets the handles and
 *            strings that it would have returned to NULL, and leaves the engine usable.
 *
 * Structs    carry their size, and arrays of structs are passed with their element size, so that structs can grow at
 *            the end. Zero a struct before you fill it: zero means the default. Unknown flags, and non-zero bytes past
 *            the fields that the library knows, are refused.
 *
 * JSON       carries the options and reports of the calls that are not hot. NULL stands for "{}". An unknown key is
 *            refused. Reports may gain keys. Free a returned string with recsys_string_free. Where a report is not
 *            wanted, pass NULL for it.
 *
 * Threads    Any number of threads may call one engine at once, recsys_close aside. A result, an import or a cursor
 *            belongs to one thread at a time. Queries wait neither for writes, nor for training, nor for the disk.
 *
 * Fork       An engine belongs to the process that opened it. In a child, every call on it but recsys_close fails with
 *            RECSYS_INVALID_ARGUMENT: open the file again there. docs/operating.md says more, also of failing disks.
 *
 * Freeing    NULL is always fine. Errors, strings, results, cursors and imports may outlive their engine.
 *
 * The library never aborts, prints, throws or installs a signal handler, and leaves the locale, the environment and the
 * floating-point and OpenMP settings of its host as they were.
 */
#ifndef RECSYS_C_H
#define RECSYS_C_H

#include <stdint.h>

#if defined(_WIN32)
#define RECSYS_CALL __cdecl
#if defined(RECSYS_BUILDING)
#define RECSYS_API __declspec(dllexport)
#else
#define RECSYS_API __declspec(dllimport)
#endif
#else
#define RECSYS_CALL
#define RECSYS_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version and limits ----------------------------------------------------------------------------------------- */

#define RECSYS_VERSION "0.1.0"

/* The version of the loaded library, as "major.minor.patch". The string is static. */
RECSYS_API const char* RECSYS_CALL recsys_version(void);

/* Input past a limit is refused with RECSYS_TOO_LARGE. */
#define RECSYS_MAX_ID_BYTES 1024       /* an id, or the name of a type, a source or a slot */
#define RECSYS_MAX_TEXT_BYTES 1048576  /* the text of an event, or any one JSON argument */
#define RECSYS_MAX_JSON_DEPTH 32       /* arrays and objects within each other */
#define RECSYS_MAX_ARRAY_SIZE 16777216 /* the elements of any one array argument */

/* ---- Errors ----------------------------------------------------------------------------------------------------- */

/* An open set: treat a value that you do not know as a failure. */
typedef int32_t recsys_status;

#define RECSYS_OK 0
#define RECSYS_INVALID_ARGUMENT 1 /* the call is wrong: a null pointer, an unknown option, a malformed rule */
#define RECSYS_INVALID_DATA 2     /* an event or an attribute row is wrong */
#define RECSYS_TOO_LARGE 3        /* input past a limit */
#define RECSYS_NOT_FOUND 4        /* no such file or slot */
#define RECSYS_UNSUITABLE_DATA 5  /* the model cannot learn from these events */
#define RECSYS_CANCELLED 6        /* the progress callback asked to stop */
#define RECSYS_OUT_OF_MEMORY 7    /* an allocation failed, or the work would pass "memory_limit" */
#define RECSYS_IO 8               /* the file cannot be read or written, or the disk is full */
#define RECSYS_BUSY 9             /* another process held the file for longer than "busy_timeout" */
#define RECSYS_READ_ONLY 10       /* a write to an engine or a file that is read-only */
#define RECSYS_FOREIGN_FILE 11    /* not a recsys file, or one of a newer format; it is left untouched */
#define RECSYS_CORRUPT 12         /* a recsys file that is damaged */
#define RECSYS_DIVERGED 13        /* training reached numbers that are not finite */
#define RECSYS_INTERNAL 14        /* a fault of the library */
/* The one failure that changes something: the write is stored, so do not repeat it, but memory or the disk then failed.
 * Queries see it after the next refresh or write that succeeds. */
#define RECSYS_NOT_APPLIED 15

typedef struct recsys_error recsys_error;

RECSYS_API recsys_status RECSYS_CALL recsys_error_status(const recsys_error* error);

/* The cause, in a sentence for a person. It lives as long as the error. */
RECSYS_API const char* RECSYS_CALL recsys_error_message(const recsys_error* error);

/* The field, JSON key or file at fault, such as "rating"; "" if there is none. It lives as long as the error. */
RECSYS_API const char* RECSYS_CALL recsys_error_key(const recsys_error* error);

/* The index of the element at fault in the array that the call was given; -1 if there is none. */
RECSYS_API int64_t RECSYS_CALL recsys_error_row(const recsys_error* error);

RECSYS_API void RECSYS_CALL recsys_error_free(recsys_error* error);

RECSYS_API void RECSYS_CALL recsys_string_free(char* string);

/* ---- Engines ---------------------------------------------------------------------------------------------------- */

typedef struct recsys_engine recsys_engine;

/* Opens the file at `path`, creating it if need be. With a NULL path, the engine lives in memory alone.
 *
 * `options` belong to this open engine and are not stored:
 *   "threads"       for training and batches of queries. 0, the default, is one per core; 1 starts no thread.
 *   "memory_limit"  the bytes that one training may use. 0, the default, is 3/4 of the machine's or container's.
 *   "durability"    "full", the default: a write that returned survives a power loss. "process": it survives a crash of
 *                   the process, and returns sooner.
 *   "busy_timeout"  the seconds to wait for another process's write. Default 5.
 *   "read_only"     refuse every write. Default false. A write-protected file needs it; if no one else has that file
 *                   open, it is taken never to change.
 *   "create"        create the file if it is missing. Default true.
 *   "retrain"       false, the default; true; or {"events": 10000, "age": 86400, "threads": 1, "budget": 60}. Trains
 *                   each slot's model again in the background, as it was last asked for, once so many events have
 *                   arrived (default: no number), or any have and so many seconds have passed (default: a day). The new
 *                   model is served only if it is no worse on the latest events, which neither has learned from.
 *                   Refused with "read_only" and with "threads": 1. See docs/retraining.md.
 *
 * Unless "threads" is 1, an engine on a file, or one that retrains, keeps one background thread, which blocks the
 * host's signals. It takes in other engines' writes and models within a second, and enforces "retain_days".
 */
RECSYS_API recsys_status RECSYS_CALL recsys_open(const char* path, const char* options, recsys_engine** engine,
                                                 recsys_error** error);

/* No other call on the engine may be under way. It cancels a background retrain. An import that has not ended keeps the
 * engine open until it does. In a child of fork, closing an inherited engine does nothing, since the file is still the
 * parent's. */
RECSYS_API void RECSYS_CALL recsys_close(recsys_engine* engine);

/* Changes options of recsys_open ("read_only" and "create" aside) and settings, all or none. Keys that are left out
 * keep their values. Settings give the data its meaning, so they are stored in the file:
 *   "event_types"    {"wishlist": {"weight": 2, "values": "add"}, "refund": -2}. Declares or changes the named types. A
 *                    positive weight is liking, 0 is merely shown, a negative one is rejection. "values" is "add", or
 *                    "total" where each event carries a running total. A bare number is the weight.
 *   "rating_scale"   [lowest, highest]. [1, 5], unless the first import with ratings falls outside that.
 *   "catalogue"      "all": every item put or met in an event may be recommended. "put": only those put.
 *   "default_rules"  the rules (see recsys_request) of every query that does not give its own value for them.
 *   "retain_days"    erase events once they are so many days old, and drop such events as they arrive. 0, the default,
 *                    keeps all. Untimed events stay. Erasing is done by this call, and after each midnight (UTC) by
 *                    the background thread, recsys_refresh or recsys_train, whichever comes first.
 */
RECSYS_API recsys_status RECSYS_CALL recsys_configure(recsys_engine* engine, const char* changes, recsys_error** error);

/* Takes in what other engines have written to the file. Every write does this too, as does the background thread. */
RECSYS_API recsys_status RECSYS_CALL recsys_refresh(recsys_engine* engine, recsys_error** error);

/* Describes the engine:
 *   {"version": "0.1.0", "cpu": "avx2", "events": 9, "users": 2, "sessions": 0, "items": 5, "newest_time": T or null,
 *    "counted_events": those and the events that shipped or put popularity stands for,
 *    "events_by_type": {"view": 9}, "marks": {SOURCE: SEQUENCE}, "settings": {...}, "options": {...},
 *    "rating_scale_is_open": whether an import may still set it,
 *    "slots": {SLOT: the report of recsys_train, with "error" if the stored model could not be loaded, "previous" if
 *              there is a version to roll back to, and "retrain", the last background attempt, if there was one},
 *    "background_error": why the background thread last failed to read or write the file, or null once it succeeds,
 *    "models": {NAME: {"summary": "...", "predicts_ratings": false, "options": {NAME: OPTION}}}}
 * An OPTION has "default" and "meaning", with "min" and "max" or "choices" where they apply.
 */
RECSYS_API recsys_status RECSYS_CALL recsys_describe(recsys_engine* engine, char** description, recsys_error** error);

/* ---- Events ----------------------------------------------------------------------------------------------------- */

/* A number that is not zero counts as given. These flags say that a zero is meant. */
#define RECSYS_EVENT_HAS_TIME 1U
#define RECSYS_EVENT_HAS_VALUE 2U
#define RECSYS_EVENT_HAS_RATING 4U
/* The time is unknown. Without this or a time, an added event happens now, and an imported one is untimed. */
#define RECSYS_EVENT_UNTIMED 8U

/* Something that a user did. It needs a user or a session, and an item unless it is a search. An event with both a user
 * and a session gives that session's anonymous events to the user. */
typedef struct recsys_event {
  const char* user;
  const char* session;
  const char* item;
  /* Built in: view, click, play, rate, review, like, cart, purchase, impression, search, dislike and return. Declare
   * others with recsys_configure. NULL is "rate" with a rating and "view" without. */
  const char* type;
  const char* text;    /* a review, or the words of a search */
  const char* context; /* attributes of the moment, as a flat JSON object: {"device": "phone"} */
  /* With a source, such as a queue's partition, an event is skipped if its sequence is at or below the highest that an
   * earlier call stored for that source, or repeats one in this call. So a replay counts once. */
  const char* source;
  uint64_t sequence;
  double time;    /* Unix seconds, in the years 1 to 9999 */
  double value;   /* an amount, never negative: seconds watched, hours played, a quantity */
  double rating;  /* within the setting "rating_scale" */
  uint64_t flags; /* RECSYS_EVENT_* */
} recsys_event;

/* Adds all the events or none. On RECSYS_OK they are stored, and the next query reflects them. `skipped` may be NULL;
 * it receives the number of events that were left out: replays, late events of forgotten users, and those that are
 * older than "retain_days". */
RECSYS_API recsys_status RECSYS_CALL recsys_add_events(recsys_engine* engine, const recsys_event* events,
                                                       uint64_t count, uint64_t event_size, uint64_t* skipped,
                                                       recsys_error** error);

/* A load of any size. It is staged in short transactions, so other writes go on, and shows all at once at commit. */
typedef struct recsys_import recsys_import;

/* `options`: {"key": "..."} names the load. If a load of that key was ever committed, this one adds nothing. */
RECSYS_API recsys_status RECSYS_CALL recsys_import_begin(recsys_engine* engine, const char* options,
                                                         recsys_import** import, recsys_error** error);

/* Stages all the events or none; after a failure the import can go on. The events may not have a `source`. */
RECSYS_API recsys_status RECSYS_CALL recsys_import_append(recsys_import* import, const recsys_event* events,
                                                          uint64_t count, uint64_t event_size, recsys_error** error);

/* Ends and frees the import, also when it fails. The report is {"added": 9, "repeated": false}, with "rating_scale" if
 * this import set it, and "skipped" if events were left out as by recsys_add_events. */
RECSYS_API recsys_status RECSYS_CALL recsys_import_commit(recsys_import* import, char** report, recsys_error** error);

/* Ends and frees the import, and discards what it staged. */
RECSYS_API void RECSYS_CALL recsys_import_abort(recsys_import* import);

/* ---- Attributes ------------------------------------------------------------------------------------------------- */

typedef struct recsys_attributes {
  const char* id;
  /* A flat JSON object of strings, numbers, booleans and lists of strings. It is merged into what is stored, and a null
   * removes its key. No string may hold a NUL, here or in a context. */
  const char* attributes;
} recsys_attributes;

/* Each writes all the rows or none. An item that is put joins the catalogue. */
RECSYS_API recsys_status RECSYS_CALL recsys_put_items(recsys_engine* engine, const recsys_attributes* rows,
                                                      uint64_t count, uint64_t row_size, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_put_users(recsys_engine* engine, const recsys_attributes* rows,
                                                      uint64_t count, uint64_t row_size, recsys_error** error);

/* ---- Removing, merging and forgetting --------------------------------------------------------------------------- */

/* Takes items out of the catalogue until they are put again, whatever events come. Their events and attributes stay,
 * since they still say what users like. The report is {"items": how many were in the catalogue}. */
RECSYS_API recsys_status RECSYS_CALL recsys_remove_items(recsys_engine* engine, const char* const* items,
                                                         uint64_t count, char** report, recsys_error** error);

/* Makes `users` other ids of the user `into`, for good: their events, past and future, are that user's, and so are the
 * attributes that `into` lacks. None of the ids need be known yet. One that was merged into someone else is refused.
 * The report is {"users": how many were not merged before, "events": how many they brought}. */
RECSYS_API recsys_status RECSYS_CALL recsys_merge_users(recsys_engine* engine, const char* const* users, uint64_t count,
                                                        const char* into, char** report, recsys_error** error);

/* Erases users: their ids and those merged with them, their sessions' ids, their events, attributes and rows in every
 * stored model, also in imports and trainings that are under way. From then on, their events are dropped unless they
 * are timed later than this call. What models learned from all users together stays until they are trained again.
 *
 * The report is {"users": 1, "sessions": 2, "events": 9, "done": true}, which counts those that were known. With
 * "done", neither the ids nor the text are left in the file or its WAL. It is false if a reader held on to the WAL for
 * longer than "busy_timeout"; the users are hidden all the same. To finish, call again, with no users if you like. */
RECSYS_API recsys_status RECSYS_CALL recsys_forget_users(recsys_engine* engine, const char* const* users,
                                                         uint64_t count, char** report, recsys_error** error);

/* ---- Reading back ----------------------------------------------------------------------------------------------- */

typedef struct recsys_cursor recsys_cursor;

/* Opens a cursor on the data as it is now; later writes do not show. `options` is one of
 *   {"what": "events"}   in order of arrival; with "user": ID, that user's history, oldest first
 *   {"what": "items"}    the catalogue; with "id": ID, that item alone
 *   {"what": "users"}    with "id": ID, that user alone
 *   {"what": "likes"} or {"what": "popularity"}   see "Across machines"
 */
RECSYS_API recsys_status RECSYS_CALL recsys_scan(recsys_engine* engine, const char* options, recsys_cursor** cursor,
                                                 recsys_error** error);

/* Returns up to `count` more rows as a JSON array, which is "[]" at the end. An event has those fields of recsys_event,
 * from "user" to "context" and from "time" to "rating", that it holds. An item or a user is
 * {"id": ID, "attributes": {...}}; a user also has "merged", a list of ids, if any were merged into them. */
RECSYS_API recsys_status RECSYS_CALL recsys_cursor_next(recsys_cursor* cursor, uint64_t count, char** rows,
                                                        recsys_error** error);

RECSYS_API void RECSYS_CALL recsys_cursor_free(recsys_cursor* cursor);

/* Copies the file as it is now to a new one at `path`, which must not exist, and appears only once it is whole and on
 * disk. Queries go on meanwhile, and so do writes, unless the engine lives in memory. The engine may be read-only. */
RECSYS_API recsys_status RECSYS_CALL recsys_backup(recsys_engine* engine, const char* path, recsys_error** error);

/* ---- Training --------------------------------------------------------------------------------------------------- */

typedef struct recsys_progress {
  uint64_t size;     /* of this struct, as the library knows it */
  const char* stage; /* what is being done, for a person; valid during the callback */
  double fraction;   /* of this stage, from 0 to 1 */
  double seconds;    /* since the call began */
} recsys_progress;

/* Called on the thread that called the library. Return 0 to go on, and anything else to cancel. It may query and write
 * to the engine. */
typedef int32_t(RECSYS_CALL* recsys_progress_callback)(const recsys_progress* progress, void* user_data);

/* Trains a model on the events as they are now, stores it, and then serves it. Until then, and if training fails or is
 * cancelled, the slot's old model serves. `progress` may be NULL. `options`:
 *   "model"    a name from recsys_describe. Default "auto", which tries those that suit the data, tunes them and
 *              combines the best.
 *   "options"  the model's own, as recsys_describe lists them: {"factors": 64}
 *   "seed"     default 0
 *   "slot"     default "default". Training another slot moves no traffic.
 *   "budget"   seconds after which a model that trains in epochs stops, and keeps what it has. Default: 60 for
 *              "auto", and otherwise none.
 *   "exportable"  make sure that recsys_export_model will take the model: "auto" chooses among those that it takes,
 *              and any other is refused before it trains. Default false.
 *
 * The report is {"model": "als", "slot": "default", "version": 1, "events": 9, "seconds": 0.1,
 * "time": T, "notes": ["..."], "asked": {...}, "recipe": {...}}. "asked" is `options` without the slot. Given as
 * `options` on the same data and CPU, the recipe yields the same model, byte for byte, also where the budget cut the
 * run short. "auto" reports the model that it chose, and adds "search": what it tried, and how each did.
 */
RECSYS_API recsys_status RECSYS_CALL recsys_train(recsys_engine* engine, const char* options,
                                                  recsys_progress_callback progress, void* user_data, char** report,
                                                  recsys_error** error);

/* Serves the model that the slot held before, under its old version, and discards the present one. A slot keeps two
 * models, so a second rollback is RECSYS_NOT_FOUND. A NULL `slot` is "default". The report is the restored model's. */
RECSYS_API recsys_status RECSYS_CALL recsys_rollback(recsys_engine* engine, const char* slot, char** report,
                                                     recsys_error** error);

/* Discards both models of the slot, which is then as if never trained, but that its versions are not used again. A NULL
 * `slot` is "default". Any other slot is refused while "default_rules" names it. */
RECSYS_API recsys_status RECSYS_CALL recsys_drop_model(recsys_engine* engine, const char* slot, recsys_error** error);

/* ---- Tables ----------------------------------------------------------------------------------------------------- */

struct ArrowArrayStream; /* of Apache Arrow's C stream interface */

/* Loads a table, all or nothing. The call takes over the stream, and releases it also when it fails. `progress` may be
 * NULL. An error's row counts from the start of the stream. docs/tables.md gives the types that are read. `options`:
 *   "what"         "events", the default, as one import; or "items" or "users", as one put
 *   "columns"      {"user": "CustomerID", "value": null}: the column, or none, for a field of recsys_event or for "id".
 *                  Other fields are found by their usual names.
 *   "exact_ids"    take strings such as "17850.0" and "nan" as ids, not as signs of damage. Default false.
 *   "type", "key"  for events: the type of those that have none, and the key of recsys_import_begin
 * The report is that of recsys_import_commit, with "columns": {FIELD: COLUMN} and "dropped": [COLUMN]. Times that are
 * bare numbers add "time_unit", and items and users add "attributes": [COLUMN].
 */
RECSYS_API recsys_status RECSYS_CALL recsys_import_arrow(recsys_engine* engine, struct ArrowArrayStream* stream,
                                                         const char* options, recsys_progress_callback progress,
                                                         void* user_data, char** report, recsys_error** error);

/* ---- Shipping a model ------------------------------------------------------------------------------------------- */

/* Writes a slot's model as one safetensors file, with what an empty engine needs to serve it: the items with their
 * attributes and popularity, and the settings but for "retain_days". A file at `path` is replaced, all at once. A model
 * that answers from other visitors' events, as session-knn does, is RECSYS_UNSUITABLE_DATA. `options`:
 *   "slot"      default "default"
 *   "personal"  include the users' ids and their trained rows, for use outside of recsys. Default false.
 */
RECSYS_API recsys_status RECSYS_CALL recsys_export_model(recsys_engine* engine, const char* options, const char* path,
                                                         recsys_error** error);

/* The same into memory. Free `bytes` with recsys_string_free. */
RECSYS_API recsys_status RECSYS_CALL recsys_export_model_bytes(recsys_engine* engine, const char* options, char** bytes,
                                                               uint64_t* size, recsys_error** error);

/* Stores an exported model and serves it, as recsys_train does, and puts the items and the settings that came with it.
 * Events, users and other attributes stay as they are. "retrain" leaves an imported model alone. An export that is
 * damaged anywhere is RECSYS_CORRUPT, and anything else RECSYS_FOREIGN_FILE. `options`: {"slot": "default"}.
 * The report is that of recsys_train, with "imported": its {"slot", "version", "time"} where it was trained. */
RECSYS_API recsys_status RECSYS_CALL recsys_import_model(recsys_engine* engine, const char* options, const char* path,
                                                         char** report, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_import_model_bytes(recsys_engine* engine, const char* options,
                                                               const void* bytes, uint64_t size, char** report,
                                                               recsys_error** error);

/* ---- Across machines -------------------------------------------------------------------------------------------- */

/* The parts from which a host that spreads events over many engines, as recsys.spark does, trains "als" and answers as
 * one engine would. Each engine holds all the events of some visitors, and recsys_scan reads what they add up to:
 *   {"what": "likes"}       {"items": [ID], "confidences": [1.5]} for each user, and each session that has no user, who
 *                           likes anything
 *   {"what": "popularity"}  {"id": ID, "attributes": {"liked": 3, "shown": 5, "trend": 1.5}} for each item: its liking
 *                           events, all its events, and the likings' weight as of "newest_time". These add up over
 *                           engines, as does "counted_events" of recsys_describe, which they are out of.
 */

/* Sets the popularity of items to totals over many engines, this one included, out of so many `events`. The rows are
 * those of a scan of "popularity". It replaces the last such call and what came with an imported model, and the next
 * such model replaces it. Later events add to it. An item that is new joins the catalogue as if met in an event. */
RECSYS_API recsys_status RECSYS_CALL recsys_put_popularity(recsys_engine* engine, const recsys_attributes* rows,
                                                           uint64_t count, uint64_t row_size, uint64_t events,
                                                           recsys_error** error);

/* Settles a training of "als". `options` has the "options" and "seed" of recsys_train, and totals over all the likes:
 *   {"visitors": 2, "items": 5, "likes": 7, "confidence": the sum of theirs}
 * The plan is the same object, with every option filled in as recsys_train would. The calls below take it as it is, and
 * the host reads "factors" and "epochs" from its "options". */
RECSYS_API recsys_status RECSYS_CALL recsys_als_plan(const char* options, char** plan, recsys_error** error);

/* A training is START on each block of items, and then for each epoch VISITORS on each block of visitors, whose vectors
 * begin as zeros, and ITEMS on each block of items. */
#define RECSYS_ALS_START 1U    /* draws the vectors at random; of the arrays, it reads none */
#define RECSYS_ALS_VISITORS 2U /* the rows are visitors, and items are fixed */
#define RECSYS_ALS_ITEMS 3U    /* the rows are items, and visitors are fixed */

/* Some rows of one side. A vector is "factors" floats. Each count is of the array's elements, which may be up to
 * 2^32 - 1, and all are checked against each other. */
typedef struct recsys_als_block {
  uint64_t size;          /* sizeof(recsys_als_block) */
  uint64_t step;          /* RECSYS_ALS_* */
  uint64_t number;        /* tells the blocks apart, so that START draws other vectors for each */
  const uint32_t* starts; /* row r has the likes from starts[r] up to starts[r + 1]: one more than there are rows */
  uint64_t starts_count;
  const uint32_t* columns; /* for each like, which vector of `fixed` it is with */
  uint64_t columns_count;
  const float* confidences; /* for each like, as scanned */
  uint64_t confidences_count;
  const float* fixed; /* those vectors of the other side that the likes need */
  uint64_t fixed_count;
  float* vectors; /* one for each row. In: those of the last epoch. Out: better ones. */
  uint64_t vectors_count;
  float* gram; /* "factors" squared. In: the sum of what the other side's blocks last gave here. Out: this block's. */
  uint64_t gram_count;
} recsys_als_block;

/* Takes one step on one block, on the calling thread. It writes to `vectors` and `gram` alone. */
RECSYS_API recsys_status RECSYS_CALL recsys_als_solve(const char* plan, const recsys_als_block* block,
                                                      recsys_error** error);

/* Stores the model that a plan led to, and serves it, as recsys_import_model does. `vectors` has a vector for each
 * of the plan's `items`, in their order: `vectors_count` floats. Items that are new join the catalogue as if met in an
 * event. `options`: {"slot": "default", "seconds": how long the training took}. The report is that of recsys_train. */
RECSYS_API recsys_status RECSYS_CALL recsys_als_store(recsys_engine* engine, const char* options, const char* plan,
                                                      const char* const* items, uint64_t count, const float* vectors,
                                                      uint64_t vectors_count, char** report, recsys_error** error);

/* ---- Evaluation ------------------------------------------------------------------------------------------------- */

/* Compares models on events that they have not seen, through the code that answers queries. It stores nothing and
 * changes no slot, so the engine may be read-only.
 *
 * With a NULL `test`, it holds out some of the engine's events, and trains on the rest. Otherwise it trains on them
 * all, and tests on the events of `test`: another engine, usually in memory, that you fill as you would any other.
 * Those events take their meaning from the settings of `engine`.
 *
 * `options`:
 *   "models"        a list. Each is a model's name; or an object of the "model", "options", "seed" and "budget" of
 *                   recsys_train; or {"slot": SLOT}, for the model that is served there or, with a NULL `test`, its
 *                   recipe. An object may have a "name" for the report. Default: every slot or, with none, the default
 *                   model. A baseline is always added: "popular", or for ratings "biases".
 *   "budget"        for each model that has none of its own
 *   "seed"          of the split, the samples, and each model that has none of its own. Default 0.
 *   "split"         what is held out. "time": the latest events. "last": each visitor's last item. "random": some of
 *                   each visitor's items. "new_users": some visitors, of whose items four fifths arrive after training.
 *                   Default: "time" where events have times, and otherwise "random".
 *   "share"         of the events, the items or the visitors to hold out. Default 0.1.
 *   "from"          in place of "share": the Unix time from which events are held out
 *   "task"          "list": one list for each visitor. "next": a list before each held-out liking. "rating": a
 *                   prediction of each held-out rating. Default: "rating" if every model predicts ratings, "next" if
 *                   most visitors are anonymous sessions, and otherwise "list".
 *   "at"            the length of the lists, or several: [1, 5, 10]. Default 10.
 *   "negatives"     rank the targets among this many random unseen items or, with "shown", among the items of the
 *                   visitor's held-out events that are no likings, such as impressions. Default: among all items.
 *   "rules"         of every query, as in recsys_request. "seen" defaults to "allow" for "next", else to "exclude".
 *   "known_only"    leave out the visitors and the items that training never met. Default false: they count.
 *   "max_visitors"  ask a random sample of at most so many. Default 100000.
 *   "samples"       show the history, the targets and each model's answer for up to 100 visitors. Default 0.
 *   "learning_curve"  also train each model on shares of the visitors. Default false.
 *
 * The report has "split", "task", "candidates", "rules", "at", "variants", "counts" and "notes", which say what was
 * measured; "popularity" and "samples"; and "models", the baseline first:
 *   {"name": "als", "recipe": {...}, "notes": [], "train_seconds": 0.5, "latency": {"median": 6e-6, "p99": 2e-5},
 *    "coverage": 0.4, "from_model": 1.0, "exposure": [...], "groups": [...], "samples": [...],
 *    "metrics": {"ndcg@10": {"value": 0.33, "margin": 0.01, "difference": {"value": 0.17, "margin": 0.01}}, ...}}
 * A margin is half of a 95% confidence interval, and a difference is from the baseline. A model that does not suit the
 * data, diverges or would pass the memory limit has only "name" and "error". docs/evaluation.md defines every figure.
 * Where the task is "rating" and a model writes explanations, "writing" scores its text against the held-out reviews,
 * beside two baselines; docs/models/reviews.md defines those figures.
 */
RECSYS_API recsys_status RECSYS_CALL recsys_evaluate(recsys_engine* engine, recsys_engine* test, const char* options,
                                                     recsys_progress_callback progress, void* user_data, char** report,
                                                     recsys_error** error);

/* ---- Queries ---------------------------------------------------------------------------------------------------- */

#define RECSYS_REQUEST_HAS_TIME 1U       /* a zero time is meant */
#define RECSYS_REQUEST_HAS_CANDIDATES 2U /* an empty list of candidates is meant, and gets an empty answer */
#define RECSYS_REQUEST_HAS_COUNT 4U      /* a zero count is meant, and gets an empty answer */

/* A question. Every field but `size` may be zero. Ids that the engine does not know are ignored, and counted. */
typedef struct recsys_request {
  uint64_t size;  /* sizeof(recsys_request) */
  uint64_t flags; /* RECSYS_REQUEST_* */
  const char* user;
  const char* session;
  const char* const* history; /* items, oldest first, taken as viewed after any stored history; not stored */
  uint64_t history_count;
  const char* const* similar_to; /* items to find neighbours of; they are never returned themselves */
  uint64_t similar_to_count;
  const char* const* candidates; /* rank only these */
  uint64_t candidates_count;
  const char* const* exclude; /* never return these */
  uint64_t exclude_count;
  uint64_t count;  /* how many items; default 10 */
  uint64_t offset; /* how many to skip first: the pages of one list, stable while data, model and seed are */
  /* The moment of the query. By default, models score for the newest event that is not in the future, so that old
   * exports work, and the ages of "seen" count back from now. */
  double time;
  uint64_t seed;       /* for rules that draw at random */
  const char* context; /* attributes of the moment, as in recsys_event, for models that use them */
  /* A JSON object, compiled once and cached. docs/rules.md gives each rule in full.
   *   "slot"       which model answers. Default "default"; any other that was never trained is RECSYS_NOT_FOUND.
   *   "sources"    which of "model", "neighbours", "content" and "trending" may answer, in that order. Default: all.
   *   "relation"   for similar_to: "alike" by attributes, or "together" in the same visits. Default: by the model.
   *   "seen"       "exclude" or "allow" the items of the history, or keep out only those of some events:
   *                {"types": ["purchase"], "days": 30}. Default: allow with candidates or similar_to, and exclude
   *                otherwise. Rejected items stay out either way.
   *   "filter"     on the items' attributes, as in MongoDB: {"in_stock": true, "price": {"$lt": 20}}. The operators
   *                are $eq $ne $gt $gte $lt $lte $in $nin $exists $and $or $not.
   *   "boost"      [{"filter": {...}, "weight": 2, "name": "sale"}]: an item's rank is divided by its weights.
   *   "limit_per"  {"brand": 2}: at most so many items of each value, counted from the start of the list.
   *   "diversity"  from 0 to 1: how much an item's likeness to those before it counts against it.
   *   "explore"    from 0 to 1: the share of places that go to little-shown items, drawn by `seed`.
   *   "explain"    true gives each item an explanation. With the name of a slot, that slot's model adds its reasons.
   * Each replaces the one in the setting "default_rules", and null takes that away.
   */
  const char* rules;
} recsys_request;

typedef struct recsys_item {
  const char* item;
  uint64_t item_length; /* in bytes, without the NUL */
  const char* source;   /* the model's name, "neighbours", "content", "trending" or "explore" */
  double score;         /* higher is better; scores compare only within one source */
  /* NULL unless the rules ask for it: {"because": [{"item": ID, "weight": 0.6}], "boosts": [{"name": "sale",
   * "weight": 2}]}, with "aspects" from a3ncf, or "text" and "generated" from hss. */
  const char* explanation;
} recsys_item;

/* The answer to one request. The library owns it, so step through `items` by `item_size`, or use RECSYS_ANSWER_ITEM. */
typedef struct recsys_answer {
  uint64_t size;            /* of this struct, as the library knows it */
  const recsys_item* items; /* best first, and distinct */
  uint64_t item_size;
  uint64_t count; /* as many as were asked for or are eligible, unless "sources" or "limit_per" shortened it */
  const char* slot;
  uint64_t model_version; /* 0 if the slot holds no model */
  uint64_t unknown_ids;   /* how many ids of the request were ignored */
} recsys_answer;

#define RECSYS_ANSWER_ITEM(answer, index) \
  ((const recsys_item*)((const char*)(answer)->items + (index) * (answer)->item_size))

/* Holds answers, and owns their strings. Use one again and again: a plain query then allocates nothing. What a
 * far larger query has left behind is given back. */
typedef struct recsys_result recsys_result;

RECSYS_API recsys_status RECSYS_CALL recsys_result_create(recsys_result** result, recsys_error** error);

/* The answer to the request at `index` of the last query, or NULL if there is none, as after a failed query. It is
 * valid until the result is used again or freed. */
RECSYS_API const recsys_answer* RECSYS_CALL recsys_result_answer(const recsys_result* result, uint64_t index);

RECSYS_API void RECSYS_CALL recsys_result_free(recsys_result* result);

/* Answers on the calling thread, trained or not, for known and unknown users alike. The answer is at index 0. */
RECSYS_API recsys_status RECSYS_CALL recsys_recommend(recsys_engine* engine, const recsys_request* request,
                                                      recsys_result* result, recsys_error** error);

/* Answers all the requests from one state of the data, on the engine's threads. The array's element size stands for
 * each request's own `size`, which is not read. */
RECSYS_API recsys_status RECSYS_CALL recsys_recommend_batch(recsys_engine* engine, const recsys_request* requests,
                                                            uint64_t count, uint64_t request_size,
                                                            recsys_result* result, recsys_error** error);

/* As the two above, but the answer has one item for each of the request's `candidates`, in their order, whose score is
 * the predicted rating, within "rating_scale". Unknown users and items get one too. A slot whose model does not predict
 * ratings is RECSYS_NOT_FOUND. `count` and the rules other than "slot" and "explain" have no effect; `similar_to`,
 * `exclude` and `offset` are refused. */
RECSYS_API recsys_status RECSYS_CALL recsys_predict(recsys_engine* engine, const recsys_request* request,
                                                    recsys_result* result, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_predict_batch(recsys_engine* engine, const recsys_request* requests,
                                                          uint64_t count, uint64_t request_size, recsys_result* result,
                                                          recsys_error** error);

/* Refuses rules that a query would refuse, and checks the others against the catalogue as it is now. A query never does
 * the latter, so that a change of stock cannot make it fail. The report is
 *   {"items": 900, "passing": how many of them pass the filter, "boosted": [how many each boost applies to],
 *    "warnings": [{"place": "filter.colour", "message": "..."}]}
 * A warning names an attribute that no item has, or a comparison with a type that no item holds there.
 */
RECSYS_API recsys_status RECSYS_CALL recsys_check_rules(recsys_engine* engine, const char* rules, char** report,
                                                        recsys_error** error);

#ifdef __cplusplus
}
#endif

#endif /* RECSYS_C_H */
