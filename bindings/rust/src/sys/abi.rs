//! The declarations of `recsys_c.h`, in its order.

use std::ffi::{c_char, c_int, c_void};

constants! {
    RECSYS_MAX_ID_BYTES: usize = 1024;
    RECSYS_MAX_TEXT_BYTES: usize = 1_048_576;
    RECSYS_MAX_JSON_DEPTH: usize = 32;
    RECSYS_MAX_ARRAY_SIZE: usize = 16_777_216;

    RECSYS_OK: recsys_status = 0;
    RECSYS_INVALID_ARGUMENT: recsys_status = 1;
    RECSYS_INVALID_DATA: recsys_status = 2;
    RECSYS_TOO_LARGE: recsys_status = 3;
    RECSYS_NOT_FOUND: recsys_status = 4;
    RECSYS_UNSUITABLE_DATA: recsys_status = 5;
    RECSYS_CANCELLED: recsys_status = 6;
    RECSYS_OUT_OF_MEMORY: recsys_status = 7;
    RECSYS_IO: recsys_status = 8;
    RECSYS_BUSY: recsys_status = 9;
    RECSYS_READ_ONLY: recsys_status = 10;
    RECSYS_FOREIGN_FILE: recsys_status = 11;
    RECSYS_CORRUPT: recsys_status = 12;
    RECSYS_DIVERGED: recsys_status = 13;
    RECSYS_INTERNAL: recsys_status = 14;
    RECSYS_NOT_APPLIED: recsys_status = 15;

    RECSYS_EVENT_HAS_TIME: u64 = 1;
    RECSYS_EVENT_HAS_VALUE: u64 = 2;
    RECSYS_EVENT_HAS_RATING: u64 = 4;
    RECSYS_EVENT_UNTIMED: u64 = 8;

    RECSYS_ALS_START: u64 = 1;
    RECSYS_ALS_VISITORS: u64 = 2;
    RECSYS_ALS_ITEMS: u64 = 3;

    RECSYS_REQUEST_HAS_TIME: u64 = 1;
    RECSYS_REQUEST_HAS_CANDIDATES: u64 = 2;
    RECSYS_REQUEST_HAS_COUNT: u64 = 4;
}

pub type recsys_status = i32;
pub type recsys_progress_callback = Option<unsafe extern "C" fn(*const recsys_progress, *mut c_void) -> i32>;

handles!(recsys_error, recsys_engine, recsys_import, recsys_cursor, recsys_result);

structs! {
    struct recsys_event {
        user: *const c_char,
        session: *const c_char,
        item: *const c_char,
        r#type: *const c_char,
        text: *const c_char,
        context: *const c_char,
        source: *const c_char,
        sequence: u64,
        time: f64,
        value: f64,
        rating: f64,
        flags: u64,
    }

    struct recsys_attributes {
        id: *const c_char,
        attributes: *const c_char,
    }

    struct recsys_progress {
        size: u64,
        stage: *const c_char,
        fraction: f64,
        seconds: f64,
    }

    struct recsys_als_block {
        size: u64,
        step: u64,
        number: u64,
        starts: *const u32,
        starts_count: u64,
        columns: *const u32,
        columns_count: u64,
        confidences: *const f32,
        confidences_count: u64,
        fixed: *const f32,
        fixed_count: u64,
        vectors: *mut f32,
        vectors_count: u64,
        gram: *mut f32,
        gram_count: u64,
    }

    struct recsys_request {
        size: u64,
        flags: u64,
        user: *const c_char,
        session: *const c_char,
        history: *const *const c_char,
        history_count: u64,
        similar_to: *const *const c_char,
        similar_to_count: u64,
        candidates: *const *const c_char,
        candidates_count: u64,
        exclude: *const *const c_char,
        exclude_count: u64,
        count: u64,
        offset: u64,
        time: f64,
        seed: u64,
        context: *const c_char,
        rules: *const c_char,
    }

    struct recsys_item {
        item: *const c_char,
        item_length: u64,
        source: *const c_char,
        score: f64,
        explanation: *const c_char,
    }

    struct recsys_answer {
        size: u64,
        items: *const recsys_item,
        item_size: u64,
        count: u64,
        slot: *const c_char,
        model_version: u64,
        unknown_ids: u64,
    }
}

/// Arrow's C stream interface fixes this layout. The header only names it.
#[repr(C)]
pub struct ArrowArrayStream {
    pub get_schema: Option<unsafe extern "C" fn(*mut Self, *mut c_void) -> c_int>,
    pub get_next: Option<unsafe extern "C" fn(*mut Self, *mut c_void) -> c_int>,
    pub get_last_error: Option<unsafe extern "C" fn(*mut Self) -> *const c_char>,
    pub release: Option<unsafe extern "C" fn(*mut Self)>,
    pub private_data: *mut c_void,
}

functions! {
    fn recsys_version() -> *const c_char;

    fn recsys_error_status(error: *const recsys_error) -> recsys_status;
    fn recsys_error_message(error: *const recsys_error) -> *const c_char;
    fn recsys_error_key(error: *const recsys_error) -> *const c_char;
    fn recsys_error_row(error: *const recsys_error) -> i64;
    fn recsys_error_free(error: *mut recsys_error);
    fn recsys_string_free(string: *mut c_char);

    fn recsys_open(path: *const c_char, options: *const c_char, engine: *mut *mut recsys_engine,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_close(engine: *mut recsys_engine);
    fn recsys_configure(engine: *mut recsys_engine, changes: *const c_char,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_refresh(engine: *mut recsys_engine, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_describe(engine: *mut recsys_engine, description: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_add_events(engine: *mut recsys_engine, events: *const recsys_event, count: u64, event_size: u64,
        skipped: *mut u64, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_import_begin(engine: *mut recsys_engine, options: *const c_char, import: *mut *mut recsys_import,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_import_append(import: *mut recsys_import, events: *const recsys_event, count: u64, event_size: u64,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_import_commit(import: *mut recsys_import, report: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_import_abort(import: *mut recsys_import);

    fn recsys_put_items(engine: *mut recsys_engine, rows: *const recsys_attributes, count: u64, row_size: u64,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_put_users(engine: *mut recsys_engine, rows: *const recsys_attributes, count: u64, row_size: u64,
        error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_remove_items(engine: *mut recsys_engine, items: *const *const c_char, count: u64,
        report: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_merge_users(engine: *mut recsys_engine, users: *const *const c_char, count: u64, into: *const c_char,
        report: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_forget_users(engine: *mut recsys_engine, users: *const *const c_char, count: u64,
        report: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_scan(engine: *mut recsys_engine, options: *const c_char, cursor: *mut *mut recsys_cursor,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_cursor_next(cursor: *mut recsys_cursor, count: u64, rows: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_cursor_free(cursor: *mut recsys_cursor);
    fn recsys_backup(engine: *mut recsys_engine, path: *const c_char, error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_train(engine: *mut recsys_engine, options: *const c_char, progress: recsys_progress_callback,
        user_data: *mut c_void, report: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_rollback(engine: *mut recsys_engine, slot: *const c_char, report: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_drop_model(engine: *mut recsys_engine, slot: *const c_char,
        error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_import_arrow(engine: *mut recsys_engine, stream: *mut ArrowArrayStream, options: *const c_char,
        progress: recsys_progress_callback, user_data: *mut c_void, report: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_export_model(engine: *mut recsys_engine, options: *const c_char, path: *const c_char,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_export_model_bytes(engine: *mut recsys_engine, options: *const c_char, bytes: *mut *mut c_char,
        size: *mut u64, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_import_model(engine: *mut recsys_engine, options: *const c_char, path: *const c_char,
        report: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_import_model_bytes(engine: *mut recsys_engine, options: *const c_char, bytes: *const c_void, size: u64,
        report: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_put_popularity(engine: *mut recsys_engine, rows: *const recsys_attributes, count: u64, row_size: u64,
        events: u64, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_als_plan(options: *const c_char, plan: *mut *mut c_char, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_als_solve(plan: *const c_char, block: *const recsys_als_block,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_als_store(engine: *mut recsys_engine, options: *const c_char, plan: *const c_char,
        items: *const *const c_char, count: u64, vectors: *const f32, vectors_count: u64, report: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_evaluate(engine: *mut recsys_engine, test: *mut recsys_engine, options: *const c_char,
        progress: recsys_progress_callback, user_data: *mut c_void, report: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;

    fn recsys_result_create(result: *mut *mut recsys_result, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_result_answer(result: *const recsys_result, index: u64) -> *const recsys_answer;
    fn recsys_result_free(result: *mut recsys_result);
    fn recsys_recommend(engine: *mut recsys_engine, request: *const recsys_request, result: *mut recsys_result,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_recommend_batch(engine: *mut recsys_engine, requests: *const recsys_request, count: u64,
        request_size: u64, result: *mut recsys_result, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_predict(engine: *mut recsys_engine, request: *const recsys_request, result: *mut recsys_result,
        error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_predict_batch(engine: *mut recsys_engine, requests: *const recsys_request, count: u64,
        request_size: u64, result: *mut recsys_result, error: *mut *mut recsys_error) -> recsys_status;
    fn recsys_check_rules(engine: *mut recsys_engine, rules: *const c_char, report: *mut *mut c_char,
        error: *mut *mut recsys_error) -> recsys_status;
}
