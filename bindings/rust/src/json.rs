use std::borrow::Cow;
use std::ffi::CString;

use crate::marshal::c_string;
use crate::{Result, Value};

/// A JSON object on its way to the library, which checks it: options, attributes, rules or a context.
///
/// Calls take anything that converts to it: a [`Value`], JSON text, or `()` for the empty object. Text is only
/// borrowed, so rules that serve many queries are best converted once.
///
/// ```
/// use recsys::{Json, Request, json};
///
/// let in_stock = Json::from(json!({"filter": {"in_stock": true}}));
/// assert_eq!(Request::new().rules(&in_stock), Request::new().rules(r#"{"filter":{"in_stock":true}}"#));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Json<'a>(Cow<'a, str>);

impl Json<'_> {
    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn into_c(self, key: &str) -> Result<CString> {
        c_string(key, self.0.into_owned())
    }
}

impl From<()> for Json<'_> {
    fn from((): ()) -> Self {
        Self("{}".into())
    }
}

impl From<Value> for Json<'_> {
    fn from(value: Value) -> Self {
        Self::from(&value)
    }
}

impl From<&Value> for Json<'_> {
    fn from(value: &Value) -> Self {
        Self(value.to_string().into())
    }
}

impl From<String> for Json<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl<'a> From<&'a str> for Json<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl<'a> From<&'a String> for Json<'a> {
    fn from(text: &'a String) -> Self {
        Self(text.into())
    }
}

impl<'a> From<&'a Json<'_>> for Json<'a> {
    fn from(json: &'a Json<'_>) -> Self {
        json.as_str().into()
    }
}
