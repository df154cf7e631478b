#include "stream.h"

#include <stdbool.h>
#include <stdlib.h>

// The schema and the batch point into this, which is never freed, so they may be released in any order.
struct table {
  char format[2];
  bool was_read;
  struct ArrowSchema fields[2], *field_list[2];
  struct ArrowArray columns[2], *column_list[2];
};

static const int32_t user_offsets[] = {0, 3, 6, 9}, item_offsets[] = {0, 4, 8, 12};
static const void* buffers[2][3] = {{NULL, user_offsets, "annannbob"}, {NULL, item_offsets, "tentropetent"}};
static const void* no_nulls[1];

static void release_schema(struct ArrowSchema* schema) { schema->release = NULL; }
static void release_array(struct ArrowArray* array) { array->release = NULL; }
static void release_stream(struct ArrowArrayStream* stream) { stream->release = NULL; }
static const char* get_last_error(struct ArrowArrayStream* stream) { return NULL; }

static int get_schema(struct ArrowArrayStream* stream, struct ArrowSchema* out) {
  struct table* const table = stream->private_data;
  for (int i = 0; i < 2; ++i) {
    table->fields[i] =
        (struct ArrowSchema){.format = i ? "u" : table->format, .name = i ? "ware" : "user", .release = release_schema};
    table->field_list[i] = &table->fields[i];
  }
  *out =
      (struct ArrowSchema){.format = "+s", .n_children = 2, .children = table->field_list, .release = release_schema};
  return 0;
}

static int get_next(struct ArrowArrayStream* stream, struct ArrowArray* out) {
  struct table* const table = stream->private_data;
  out->release = NULL;
  if (table->was_read) return 0;
  table->was_read = true;
  for (int i = 0; i < 2; ++i) {
    table->columns[i] =
        (struct ArrowArray){.length = 3, .n_buffers = 3, .buffers = buffers[i], .release = release_array};
    table->column_list[i] = &table->columns[i];
  }
  *out = (struct ArrowArray){.length = 3,
                             .n_buffers = 1,
                             .n_children = 2,
                             .buffers = no_nulls,
                             .children = table->column_list,
                             .release = release_array};
  return 0;
}

void arrowtest_fill(struct ArrowArrayStream* stream, char format) {
  struct table* const table = calloc(1, sizeof *table);
  table->format[0] = format;
  *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, table};
}
