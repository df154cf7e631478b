/* Times the hot calls through C, which the bindings are measured against. Usage: main DB USERS_FILE */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <math.h>
#include <recsys_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kEvents = 200000, kBatch = 10000 };

static recsys_error* error;
static volatile uint64_t sink;

static void die(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(recsys_status status) {
  if (status != RECSYS_OK) die(recsys_error_message(error));
}

static void* allocated(void* memory) {
  if (memory == NULL) die("out of memory");
  return memory;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void touch(const recsys_answer* answer) {
  uint64_t sum = 0;
  for (uint64_t i = 0; i < answer->count; ++i) {
    const recsys_item* item = RECSYS_ANSWER_ITEM(answer, i);
    sum += item->item_length + (unsigned char)item->item[0];
  }
  sink = sum;
}

/* One for each line. */
static recsys_request* read_requests(const char* path, size_t* count) {
  FILE* file = fopen(path, "r");
  if (file == NULL) die("the file of users cannot be read");
  recsys_request* requests = NULL;
  size_t capacity = 0;
  char line[RECSYS_MAX_ID_BYTES + 2];
  for (*count = 0; fgets(line, sizeof line, file) != NULL; ++*count) {
    if (*count == capacity) requests = allocated(realloc(requests, (capacity = 2 * capacity + 1) * sizeof *requests));
    requests[*count] =
        (recsys_request){.size = sizeof *requests, .user = allocated(strndup(line, strcspn(line, "\n")))};
  }
  fclose(file);
  return requests;
}

static double time_query(recsys_engine* engine, const recsys_request* all, size_t count, const char* rules,
                         recsys_result* result) {
  double best = INFINITY;
  for (int pass = 0; pass < 15; ++pass) {
    const double start = now();
    for (size_t i = 0; i < count; ++i) {
      const recsys_request request = {.size = sizeof request, .user = all[i].user, .rules = rules};
      check(recsys_recommend(engine, &request, result, &error));
      touch(recsys_result_answer(result, 0));
    }
    best = fmin(best, now() - start);
  }
  return best / (double)count;
}

static double time_batch(recsys_engine* engine, const recsys_request* all, size_t count, recsys_result* result) {
  double best = INFINITY;
  for (int pass = 0; pass < 5; ++pass) {
    const double start = now();
    check(recsys_recommend_batch(engine, all, count, sizeof *all, result, &error));
    for (size_t i = 0; i < count; ++i) touch(recsys_result_answer(result, i));
    best = fmin(best, now() - start);
  }
  return best;
}

static double time_add(void) {
  static recsys_event events[kEvents];
  static char users[kEvents][8];
  static char items[kEvents][8];
  for (uint64_t i = 0; i < kEvents; ++i) {
    snprintf(users[i], sizeof users[i], "u%u", (unsigned)(i % 5000));
    snprintf(items[i], sizeof items[i], "i%u", (unsigned)(i * 7919 % 20011));
    events[i] = (recsys_event){.user = users[i], .item = items[i], .time = 1.7e9 + (double)i};
  }
  double best = INFINITY;
  for (int pass = 0; pass < 3; ++pass) {
    recsys_engine* engine = NULL;
    check(recsys_open(NULL, NULL, &engine, &error));
    const double start = now();
    for (size_t i = 0; i < kEvents; i += kBatch)
      check(recsys_add_events(engine, events + i, kBatch, sizeof *events, NULL, &error));
    best = fmin(best, now() - start);
    recsys_close(engine);
  }
  return best / kEvents;
}

int main(int argc, char** argv) {
  if (argc != 3) die("Usage: main DB USERS_FILE");
  size_t count = 0;
  const recsys_request* all = read_requests(argv[2], &count);
  recsys_engine* engine = NULL;
  recsys_result* result = NULL;
  check(recsys_open(argv[1], "{\"threads\": 1, \"read_only\": true}", &engine, &error));
  check(recsys_result_create(&result, &error));

  const double query = time_query(engine, all, count, NULL, result);
  const double filtered =
      time_query(engine, all, count, "{\"seen\": \"allow\", \"filter\": {\"x\": {\"$exists\": false}}}", result);
  const double batch = time_batch(engine, all, count, result);
  printf("{\"query\": %g, \"filtered\": %g, \"batch\": %g, \"add\": %g}\n", query, filtered, batch, time_add());
  recsys_result_free(result);
  recsys_close(engine);
  return 0;
}
