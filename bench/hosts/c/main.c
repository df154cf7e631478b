/* The host in C, which the bindings are measured against. bench/interfaces.py gives the commands and the files. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <math.h>
#include <recsys_c.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kBatch = 10000, kPage = 256, kPasses = 3 };

static recsys_engine* engine;
static recsys_result* result;
static recsys_error* error;
static uint64_t id_bytes;

static void die(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(recsys_status status) {
  if (status != RECSYS_OK) die(recsys_error_message(error));
}

static void* zeroed(size_t count, size_t size) {
  void* memory = calloc(count + 1, size);
  if (memory == NULL) die("out of memory");
  return memory;
}

static bool is(const char* text, const char* other) { return strcmp(text, other) == 0; }

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static size_t count_of(const char* text, char wanted) {
  size_t count = 0;
  for (; *text != '\0'; ++text) count += *text == wanted;
  return count;
}

static char* read_file(const char* path) {
  FILE* file = fopen(path, "r");
  char* text = NULL;
  size_t size = 0;
  if (file == NULL || getdelim(&text, &size, '\0', file) < 0) die("a file cannot be read");
  fclose(file);
  return text;
}

/* Each cuts the next field off the text. An empty one is NULL, 0 or no ids. */
static char* field(char** text) {
  char* found = strsep(text, "\t\n");
  return found != NULL && *found != '\0' ? found : NULL;
}

static double number(char** text) {
  const char* found = field(text);
  return found != NULL ? strtod(found, NULL) : 0;
}

static uint64_t ids(char** text, const char*** room, const char* const** list) {
  *list = *room;
  for (char* rest = field(text); rest != NULL;) *(*room)++ = strsep(&rest, " ");
  return (uint64_t)(*room - *list);
}

static double load(char* text, bool is_import) {
  const size_t count = count_of(text, '\n');
  recsys_event* events = zeroed(count, sizeof *events);
  for (recsys_event* event = events; event < events + count; ++event) {
    event->user = field(&text);
    event->session = field(&text);
    event->item = field(&text);
    event->time = number(&text);
    event->rating = number(&text);
  }
  const double start = now();
  recsys_import* import = NULL;
  if (is_import) check(recsys_import_begin(engine, NULL, &import, &error));
  for (size_t i = 0; i < count; i += kBatch) {
    const size_t size = count - i < kBatch ? count - i : kBatch;
    check(is_import ? recsys_import_append(import, events + i, size, sizeof *events, &error)
                    : recsys_add_events(engine, events + i, size, sizeof *events, NULL, &error));
  }
  if (is_import) check(recsys_import_commit(import, NULL, &error));
  const double seconds = now() - start;
  free(events);
  return seconds;
}

static double put(char* text) {
  const size_t count = count_of(text, '\n');
  recsys_attributes* rows = zeroed(count, sizeof *rows);
  for (recsys_attributes* row = rows; row < rows + count; ++row) {
    row->id = field(&text);
    row->attributes = field(&text);
  }
  const double start = now();
  check(recsys_put_items(engine, rows, count, sizeof *rows, &error));
  const double seconds = now() - start;
  free(rows);
  return seconds;
}

static void touch(uint64_t index) {
  const recsys_answer* answer = recsys_result_answer(result, index);
  for (uint64_t i = 0; i < answer->count; ++i) id_bytes += RECSYS_ANSWER_ITEM(answer, i)->item_length;
}

static double ask(char* text, bool predicts, bool is_batch) {
  const size_t count = count_of(text, '\n');
  recsys_request* requests = zeroed(count, sizeof *requests);
  const char** lists = (const char**)zeroed(3 * count + count_of(text, ' '), sizeof *lists);
  const char** room = lists;
  for (recsys_request* request = requests; request < requests + count; ++request) {
    request->size = sizeof *request;
    request->user = field(&text);
    request->count = (uint64_t)number(&text);
    request->rules = field(&text);
    request->history_count = ids(&text, &room, &request->history);
    request->similar_to_count = ids(&text, &room, &request->similar_to);
    request->candidates_count = ids(&text, &room, &request->candidates);
  }
  double best = INFINITY;
  for (int pass = 0; pass < kPasses; ++pass) {
    const double start = now();
    if (is_batch) {
      check((predicts ? recsys_predict_batch : recsys_recommend_batch)(engine, requests, count, sizeof *requests,
                                                                       result, &error));
    }
    for (size_t i = 0; i < count; ++i) {
      if (!is_batch) check((predicts ? recsys_predict : recsys_recommend)(engine, &requests[i], result, &error));
      touch(is_batch ? i : 0);
    }
    best = fmin(best, now() - start);
  }
  free((void*)lists);
  free(requests);
  return best;
}

static void scan(const char* options) {
  recsys_cursor* cursor = NULL;
  check(recsys_scan(engine, options, &cursor, &error));
  for (bool has_ended = false; !has_ended;) {
    char* rows = NULL;
    check(recsys_cursor_next(cursor, kPage, &rows, &error));
    has_ended = is(rows, "[]");
    recsys_string_free(rows);
  }
  recsys_cursor_free(cursor);
}

static double run_on_file(const char* verb, const char* path) {
  char* text = read_file(path);
  const double seconds = is(verb, "add") || is(verb, "import") ? load(text, is(verb, "import"))
                         : is(verb, "put")                     ? put(text)
                                           : ask(text, strstr(verb, "predict") != NULL, strstr(verb, "batch") != NULL);
  free(text);
  return seconds;
}

static double run(const char* verb, const char* argument) {
  const double start = now();
  if (is(verb, "open")) {
    check(recsys_open(argument, "{\"threads\": 1}", &engine, &error));
  } else if (is(verb, "close")) {
    recsys_close(engine);
  } else if (is(verb, "train")) {
    check(recsys_train(engine, argument, NULL, NULL, NULL, &error));
  } else if (is(verb, "evaluate")) {
    check(recsys_evaluate(engine, NULL, argument, NULL, NULL, NULL, &error));
  } else if (is(verb, "scan")) {
    scan(argument);
  } else if (is(verb, "export-model")) {
    check(recsys_export_model(engine, NULL, argument, &error));
  } else if (is(verb, "import-model")) {
    check(recsys_import_model(engine, NULL, argument, NULL, &error));
  } else if (is(verb, "forget")) {
    check(recsys_forget_users(engine, &argument, 1, NULL, &error));
  } else {
    return run_on_file(verb, argument);
  }
  return now() - start;
}

int main(void) {
  check(recsys_result_create(&result, &error));
  for (char line[8192]; fgets(line, sizeof line, stdin) != NULL; id_bytes = 0) {
    char* rest = line;
    const char* verb = strsep(&rest, "\t");
    const double seconds = run(verb, field(&rest));
    printf("%g %llu\n", seconds, (unsigned long long)id_bytes);
    fflush(stdout);
  }
  recsys_result_free(result);
  return 0;
}
