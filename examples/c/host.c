/* A host that loads recsys at run time, feeds it events and prints what to offer a new player.
 *
 *   cc -Iinclude examples/c/host.c -ldl -o host && ./host build/release/lib/librecsys.so
 *
 * A host that links with -lrecsys instead calls the functions by their names, and needs no CALL.
 */
#include <dlfcn.h>
#include <recsys_c.h>
#include <stdio.h>
#include <stdlib.h>

static void* library;

/* The library's function of that name, with the type that the header gives it. */
#define CALL(name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

static recsys_error* error;

static void check(recsys_status status) {
  if (status == RECSYS_OK) return;
  fprintf(stderr, "recsys: %s\n", CALL(recsys_error_message)(error));
  CALL(recsys_error_free)(error);
  exit(1);
}

static void print_offers(const char* title, recsys_engine* engine, const char* user, recsys_result* result) {
  const recsys_request request = {.size = sizeof request, .user = user, .count = 3};
  check(CALL(recsys_recommend)(engine, &request, result, &error));

  const recsys_answer* answer = CALL(recsys_result_answer)(result, 0);
  printf("%-16s", title);
  for (uint64_t i = 0; i < answer->count; ++i) {
    const recsys_item* offer = RECSYS_ANSWER_ITEM(answer, i);
    printf("  %s (%s)", offer->item, offer->source);
  }
  printf("\n");
}

int main(int argc, char** argv) {
  library = dlopen(argc > 1 ? argv[1] : "librecsys.so", RTLD_NOW);
  if (library == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }

  recsys_engine* engine = NULL; /* In memory. With a path in place of the first NULL, it would last. */
  recsys_result* result = NULL;
  check(CALL(recsys_open)(NULL, NULL, &engine, &error));
  check(CALL(recsys_result_create)(&result, &error));

  const recsys_event events[] = {
      {.user = "knight", .item = "sword", .type = "purchase"},
      {.user = "knight", .item = "shield", .type = "purchase"},
      {.user = "guard", .item = "sword", .type = "purchase"},
      {.user = "guard", .item = "shield", .type = "purchase"},
      {.user = "guard", .item = "helmet"},
      {.user = "wizard", .item = "staff", .type = "purchase"},
      {.user = "wizard", .item = "potion", .type = "purchase", .value = 5},
      {.user = "newcomer", .item = "sword"},
  };
  check(CALL(recsys_add_events)(engine, events, sizeof events / sizeof events[0], sizeof events[0], NULL, &error));
  print_offers("Before training:", engine, "newcomer", result);

  check(CALL(recsys_train)(engine, "{\"model\": \"ease\"}", NULL, NULL, NULL, &error));
  print_offers("After training:", engine, "newcomer", result);

  CALL(recsys_result_free)(result);
  CALL(recsys_close)(engine);
  return dlclose(library);
}
