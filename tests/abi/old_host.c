/* A host that was built on the frozen header, and runs on today's library. Fields go in and come back, so it fails if
 * the library has come to read them elsewhere, or to mean something else by them. */
#include <recsys_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static void check(int holds, const char* condition) {
  if (holds) return;
  fprintf(stderr, "this does not hold: %s\n", condition);
  exit(1);
}

static void check_events(recsys_engine* engine) {
  const recsys_event events[] = {
      {.user = "ann",
       .session = "visit",
       .item = "tent",
       .type = "review",
       .text = "dry",
       .context = "{\"wet\":true}",
       .source = "queue",
       .sequence = 7,
       .time = 1.5,
       .value = 2.5,
       .rating = 4.5},
      {.user = "bob", .item = "tent", .flags = RECSYS_EVENT_HAS_TIME | RECSYS_EVENT_HAS_VALUE},
      {.user = "bob", .item = "stove", .flags = RECSYS_EVENT_UNTIMED},
      {.user = "bob", .item = "rope", .source = "queue", .sequence = 7},
  };
  uint64_t skipped = 0;
  CHECK(recsys_add_events(engine, events, COUNT(events), sizeof *events, &skipped, NULL) == RECSYS_OK && skipped == 1);

  recsys_cursor* cursor = NULL;
  char* rows = NULL;
  CHECK(recsys_scan(engine, NULL, &cursor, NULL) == RECSYS_OK);
  CHECK(recsys_cursor_next(cursor, 9, &rows, NULL) == RECSYS_OK);
  const char* const parts[] = {"\"user\":\"ann\"",  "\"session\":\"visit\"",
                               "\"item\":\"tent\"", "\"type\":\"review\"",
                               "\"text\":\"dry\"",  "\"context\":{\"wet\":true}",
                               "\"time\":1.5",      "\"value\":2.5",
                               "\"rating\":4.5",    "\"time\":0",
                               "\"value\":0"};
  for (size_t i = 0; i < COUNT(parts); ++i) check(strstr(rows, parts[i]) != NULL, parts[i]);
  recsys_string_free(rows);
  recsys_cursor_free(cursor);

  const recsys_event bad[] = {{.user = "cy", .item = "tent"},
                              {.user = "cy", .item = "tent", .flags = RECSYS_EVENT_HAS_RATING}};
  recsys_error* error = NULL;
  CHECK(recsys_add_events(engine, bad, COUNT(bad), sizeof *bad, NULL, &error) == RECSYS_INVALID_DATA);
  CHECK(recsys_error_row(error) == 1 && strcmp(recsys_error_key(error), "rating") == 0);
  recsys_error_free(error);
}

static int32_t RECSYS_CALL cancel(const recsys_progress* progress, void* calls) {
  CHECK(progress->size >= sizeof *progress && strlen(progress->stage) > 0);
  CHECK(progress->fraction >= 0 && progress->fraction <= 1 && progress->seconds >= 0);
  return ++*(int*)calls;
}

static void check_training(recsys_engine* engine) {
  int calls = 0;
  CHECK(recsys_train(engine, "{\"model\": \"als\"}", cancel, &calls, NULL, NULL) == RECSYS_CANCELLED && calls == 1);
  CHECK(recsys_train(engine, "{\"model\": \"popular\"}", NULL, NULL, NULL, NULL) == RECSYS_OK);
}

static void check_queries(recsys_engine* engine) {
  const recsys_attributes stove = {.id = "stove", .attributes = "{\"price\": 40}"};
  CHECK(recsys_put_items(engine, &stove, 1, sizeof stove, NULL) == RECSYS_OK);

  /* The list is the tent and the stove, and each of these takes the tent out in its own way. */
  const char* const ids[] = {"tent", "stove"};
  const recsys_request requests[] = {
      {.user = "ann"},
      {.history = ids, .history_count = 1},
      {.similar_to = ids, .similar_to_count = 1},
      {.candidates = ids + 1, .candidates_count = 1},
      {.exclude = ids, .exclude_count = 1},
      {.offset = 1},
      {.rules = "{\"filter\": {\"price\": 40}}"},
  };
  recsys_result* result = NULL;
  CHECK(recsys_result_create(&result, NULL) == RECSYS_OK);
  CHECK(recsys_recommend_batch(engine, requests, COUNT(requests), sizeof *requests, result, NULL) == RECSYS_OK);
  for (size_t i = 0; i < COUNT(requests); ++i) {
    const recsys_answer* answer = recsys_result_answer(result, i);
    CHECK(answer->count == 1 && strcmp(answer->items->item, "stove") == 0);
  }

  recsys_request request = {.size = sizeof request, .session = "unknown", .count = 2};
  CHECK(recsys_recommend(engine, &request, result, NULL) == RECSYS_OK);
  const recsys_answer* answer = recsys_result_answer(result, 0);
  CHECK(answer->size >= sizeof *answer && answer->count == 2 && answer->unknown_ids == 1);
  CHECK(answer->model_version == 1 && strcmp(answer->slot, "default") == 0);
  const recsys_item* second = RECSYS_ANSWER_ITEM(answer, 1);
  CHECK(second->item_length == 5 && second->score == 1 && strcmp(second->source, "popular") == 0 &&
        second->explanation == NULL);

  request.flags = RECSYS_REQUEST_HAS_CANDIDATES;
  CHECK(recsys_recommend(engine, &request, result, NULL) == RECSYS_OK && recsys_result_answer(result, 0)->count == 0);
  recsys_result_free(result);
}

int main(void) {
  recsys_engine* engine = NULL;
  CHECK(recsys_open(NULL, "{\"threads\": 1}", &engine, NULL) == RECSYS_OK);
  check_events(engine);
  check_training(engine);
  check_queries(engine);
  recsys_close(engine);
  return 0;
}
