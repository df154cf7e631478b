/* Written by guard.py --renew. */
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
#define RECSYS_VERSION "0.1.0"
RECSYS_API const char* RECSYS_CALL recsys_version(void);
#define RECSYS_MAX_ID_BYTES 1024
#define RECSYS_MAX_TEXT_BYTES 1048576
#define RECSYS_MAX_JSON_DEPTH 32
#define RECSYS_MAX_ARRAY_SIZE 16777216
typedef int32_t recsys_status;
#define RECSYS_OK 0
#define RECSYS_INVALID_ARGUMENT 1
#define RECSYS_INVALID_DATA 2
#define RECSYS_TOO_LARGE 3
#define RECSYS_NOT_FOUND 4
#define RECSYS_UNSUITABLE_DATA 5
#define RECSYS_CANCELLED 6
#define RECSYS_OUT_OF_MEMORY 7
#define RECSYS_IO 8
#define RECSYS_BUSY 9
#define RECSYS_READ_ONLY 10
#define RECSYS_FOREIGN_FILE 11
#define RECSYS_CORRUPT 12
#define RECSYS_DIVERGED 13
#define RECSYS_INTERNAL 14
#define RECSYS_NOT_APPLIED 15
typedef struct recsys_error recsys_error;
RECSYS_API recsys_status RECSYS_CALL recsys_error_status(const recsys_error* error);
RECSYS_API const char* RECSYS_CALL recsys_error_message(const recsys_error* error);
RECSYS_API const char* RECSYS_CALL recsys_error_key(const recsys_error* error);
RECSYS_API int64_t RECSYS_CALL recsys_error_row(const recsys_error* error);
RECSYS_API void RECSYS_CALL recsys_error_free(recsys_error* error);
RECSYS_API void RECSYS_CALL recsys_string_free(char* string);
typedef struct recsys_engine recsys_engine;
RECSYS_API recsys_status RECSYS_CALL recsys_open(const char* path, const char* options, recsys_engine** engine,
                                                 recsys_error** error);
RECSYS_API void RECSYS_CALL recsys_close(recsys_engine* engine);
RECSYS_API recsys_status RECSYS_CALL recsys_configure(recsys_engine* engine, const char* changes, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_refresh(recsys_engine* engine, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_describe(recsys_engine* engine, char** description, recsys_error** error);
#define RECSYS_EVENT_HAS_TIME 1U
#define RECSYS_EVENT_HAS_VALUE 2U
#define RECSYS_EVENT_HAS_RATING 4U
#define RECSYS_EVENT_UNTIMED 8U
typedef struct recsys_event {
  const char* user;
  const char* session;
  const char* item;
  const char* type;
  const char* text;
  const char* context;
  const char* source;
  uint64_t sequence;
  double time;
  double value;
  double rating;
  uint64_t flags;
} recsys_event;
RECSYS_API recsys_status RECSYS_CALL recsys_add_events(recsys_engine* engine, const recsys_event* events,
                                                       uint64_t count, uint64_t event_size, uint64_t* skipped,
                                                       recsys_error** error);
typedef struct recsys_import recsys_import;
RECSYS_API recsys_status RECSYS_CALL recsys_import_begin(recsys_engine* engine, const char* options,
                                                         recsys_import** import, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_import_append(recsys_import* import, const recsys_event* events,
                                                          uint64_t count, uint64_t event_size, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_import_commit(recsys_import* import, char** report, recsys_error** error);
RECSYS_API void RECSYS_CALL recsys_import_abort(recsys_import* import);
typedef struct recsys_attributes {
  const char* id;
  const char* attributes;
} recsys_attributes;
RECSYS_API recsys_status RECSYS_CALL recsys_put_items(recsys_engine* engine, const recsys_attributes* rows,
                                                      uint64_t count, uint64_t row_size, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_put_users(recsys_engine* engine, const recsys_attributes* rows,
                                                      uint64_t count, uint64_t row_size, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_remove_items(recsys_engine* engine, const char* const* items,
                                                         uint64_t count, char** report, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_merge_users(recsys_engine* engine, const char* const* users, uint64_t count,
                                                        const char* into, char** report, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_forget_users(recsys_engine* engine, const char* const* users,
                                                         uint64_t count, char** report, recsys_error** error);
typedef struct recsys_cursor recsys_cursor;
RECSYS_API recsys_status RECSYS_CALL recsys_scan(recsys_engine* engine, const char* options, recsys_cursor** cursor,
                                                 recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_cursor_next(recsys_cursor* cursor, uint64_t count, char** rows,
                                                        recsys_error** error);
RECSYS_API void RECSYS_CALL recsys_cursor_free(recsys_cursor* cursor);
RECSYS_API recsys_status RECSYS_CALL recsys_backup(recsys_engine* engine, const char* path, recsys_error** error);
typedef struct recsys_progress {
  uint64_t size;
  const char* stage;
  double fraction;
  double seconds;
} recsys_progress;
typedef int32_t(RECSYS_CALL* recsys_progress_callback)(const recsys_progress* progress, void* user_data);
RECSYS_API recsys_status RECSYS_CALL recsys_train(recsys_engine* engine, const char* options,
                                                  recsys_progress_callback progress, void* user_data, char** report,
                                                  recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_rollback(recsys_engine* engine, const char* slot, char** report,
                                                     recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_drop_model(recsys_engine* engine, const char* slot, recsys_error** error);
struct ArrowArrayStream;
RECSYS_API recsys_status RECSYS_CALL recsys_import_arrow(recsys_engine* engine, struct ArrowArrayStream* stream,
                                                         const char* options, recsys_progress_callback progress,
                                                         void* user_data, char** report, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_export_model(recsys_engine* engine, const char* options, const char* path,
                                                         recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_export_model_bytes(recsys_engine* engine, const char* options, char** bytes,
                                                               uint64_t* size, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_import_model(recsys_engine* engine, const char* options, const char* path,
                                                         char** report, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_import_model_bytes(recsys_engine* engine, const char* options,
                                                               const void* bytes, uint64_t size, char** report,
                                                               recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_put_popularity(recsys_engine* engine, const recsys_attributes* rows,
                                                           uint64_t count, uint64_t row_size, uint64_t events,
                                                           recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_als_plan(const char* options, char** plan, recsys_error** error);
#define RECSYS_ALS_START 1U
#define RECSYS_ALS_VISITORS 2U
#define RECSYS_ALS_ITEMS 3U
typedef struct recsys_als_block {
  uint64_t size;
  uint64_t step;
  uint64_t number;
  const uint32_t* starts;
  uint64_t starts_count;
  const uint32_t* columns;
  uint64_t columns_count;
  const float* confidences;
  uint64_t confidences_count;
  const float* fixed;
  uint64_t fixed_count;
  float* vectors;
  uint64_t vectors_count;
  float* gram;
  uint64_t gram_count;
} recsys_als_block;
RECSYS_API recsys_status RECSYS_CALL recsys_als_solve(const char* plan, const recsys_als_block* block,
                                                      recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_als_store(recsys_engine* engine, const char* options, const char* plan,
                                                      const char* const* items, uint64_t count, const float* vectors,
                                                      uint64_t vectors_count, char** report, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_evaluate(recsys_engine* engine, recsys_engine* test, const char* options,
                                                     recsys_progress_callback progress, void* user_data, char** report,
                                                     recsys_error** error);
#define RECSYS_REQUEST_HAS_TIME 1U
#define RECSYS_REQUEST_HAS_CANDIDATES 2U
#define RECSYS_REQUEST_HAS_COUNT 4U
typedef struct recsys_request {
  uint64_t size;
  uint64_t flags;
  const char* user;
  const char* session;
  const char* const* history;
  uint64_t history_count;
  const char* const* similar_to;
  uint64_t similar_to_count;
  const char* const* candidates;
  uint64_t candidates_count;
  const char* const* exclude;
  uint64_t exclude_count;
  uint64_t count;
  uint64_t offset;
  double time;
  uint64_t seed;
  const char* context;
  const char* rules;
} recsys_request;
typedef struct recsys_item {
  const char* item;
  uint64_t item_length;
  const char* source;
  double score;
  const char* explanation;
} recsys_item;
typedef struct recsys_answer {
  uint64_t size;
  const recsys_item* items;
  uint64_t item_size;
  uint64_t count;
  const char* slot;
  uint64_t model_version;
  uint64_t unknown_ids;
} recsys_answer;
#define RECSYS_ANSWER_ITEM(answer, index) \
  ((const recsys_item*)((const char*)(answer)->items + (index) * (answer)->item_size))
typedef struct recsys_result recsys_result;
RECSYS_API recsys_status RECSYS_CALL recsys_result_create(recsys_result** result, recsys_error** error);
RECSYS_API const recsys_answer* RECSYS_CALL recsys_result_answer(const recsys_result* result, uint64_t index);
RECSYS_API void RECSYS_CALL recsys_result_free(recsys_result* result);
RECSYS_API recsys_status RECSYS_CALL recsys_recommend(recsys_engine* engine, const recsys_request* request,
                                                      recsys_result* result, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_recommend_batch(recsys_engine* engine, const recsys_request* requests,
                                                            uint64_t count, uint64_t request_size,
                                                            recsys_result* result, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_predict(recsys_engine* engine, const recsys_request* request,
                                                    recsys_result* result, recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_predict_batch(recsys_engine* engine, const recsys_request* requests,
                                                          uint64_t count, uint64_t request_size, recsys_result* result,
                                                          recsys_error** error);
RECSYS_API recsys_status RECSYS_CALL recsys_check_rules(recsys_engine* engine, const char* rules, char** report,
                                                        recsys_error** error);
#ifdef __cplusplus
}
#endif
#endif
