/* A host that loads the library as a plugin, uses it on several threads and unloads it, again and again. It fails if
 * its heap, its mappings, its threads or its open files grow. Usage: recsys_reload LIBRARY ROUNDS */

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <recsys_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CALL(name, ...) (__extension__(__typeof__(name)*) dlsym(library, #name))(__VA_ARGS__)

enum { kEvents = 400, kNameSize = 8 };

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "it is not so that %s\n", what);
  exit(1);
}

static long entries_in(const char* path) {
  DIR* const folder = opendir(path);
  long count = 0;
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

static long mappings(void) {
  FILE* const lines = fopen("/proc/self/maps", "r");
  long count = 0;
  for (int byte = 0; (byte = fgetc(lines)) != EOF;) count += byte == '\n';
  fclose(lines);
  return count;
}

static void load_use_and_unload(const char* library_path, const char* path) {
  static char names[kEvents][kNameSize];
  static recsys_event events[kEvents];
  for (int i = 0; i < kEvents; ++i) {
    snprintf(names[i], kNameSize, "%d", i);
    events[i] = (recsys_event){.user = names[i % 100], .item = names[i % 37]};
  }
  const recsys_request request = {.size = sizeof request, .user = "1"};
  const char* const recipe = "{\"model\": \"als\", \"options\": {\"factors\": 8, \"epochs\": 1}}";
  recsys_engine* engine = NULL;
  recsys_result* result = NULL;

  void* const library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
  require(library != NULL, "the library loads");
  require(CALL(recsys_open, path, "{\"durability\": \"process\"}", &engine, NULL) == RECSYS_OK &&
              CALL(recsys_add_events, engine, events, kEvents, sizeof events[0], NULL, NULL) == RECSYS_OK &&
              CALL(recsys_train, engine, recipe, NULL, NULL, NULL, NULL) == RECSYS_OK &&
              CALL(recsys_result_create, &result, NULL) == RECSYS_OK &&
              CALL(recsys_recommend, engine, &request, result, NULL) == RECSYS_OK &&
              CALL(recsys_result_answer, result, 0)->count == 10,
          "it trains and answers");
  CALL(recsys_result_free, result);
  CALL(recsys_close, engine);
  require(dlclose(library) == 0 && unlink(path) == 0, "it unloads");
}

int main(int argc, char** argv) {
  require(argc == 3, "the library and the rounds are given");
  const long rounds = strtol(argv[2], NULL, 10);
  char folder[] = "/tmp/recsys-test-XXXXXX";
  require(mkdtemp(folder) != NULL && chdir(folder) == 0, "there is a folder to work in");

  for (long round = 0; round < rounds / 2; ++round) load_use_and_unload(argv[1], "shop.db");
  const long heap = (long)mallinfo2().uordblks;
  const long maps = mappings();
  const long files = entries_in("/proc/self/fd");
  for (long round = rounds / 2; round < rounds; ++round) load_use_and_unload(argv[1], "shop.db");
  rmdir(folder);

  const long more_heap = (long)mallinfo2().uordblks - heap;
  const long threads = entries_in("/proc/self/task") - 2;
  printf("The second half of %ld rounds added %ld bytes of heap and %ld mappings, and left %ld threads.\n", rounds,
         more_heap, mappings() - maps, threads);
  /* A worker may first wake late, and then takes its stack and its working memory. */
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  require(more_heap < 65536 * cores && mappings() - maps <= 8 * cores, "memory is flat");
  require(threads <= cores + 1 && entries_in("/proc/self/fd") == files, "threads and files are given back");
  return 0;
}
