//! Starting a program or one method of it, with arguments that the user typed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::callbacks::Serving;
use super::{Address, Ending, Object, Runtime, Thrown};
use crate::metadata::Primitive;
use crate::types::{MethodId, Storage, TypeId, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Start {
    /// The words are the program's `string[]`, and its result is the exit status.
    Program,
    /// Each word is one argument, and the result is put into words.
    Method,
}

#[derive(Clone, Copy)]
enum Quoting {
    /// Each word is a string, just as it stands.
    Verbatim,
    Parsed,
}

/// Why nothing was run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("cannot reserve {0} MB for the heap")]
    NoHeap(usize),
    #[error("native code runs on Linux x64 and ARM64; only --engine interp runs here")]
    #[allow(dead_code, reason = "which of these can happen depends on the host")]
    NoNativeEngine,
    #[error("this processor lacks AVX or BMI2, so only --engine interp runs here")]
    #[allow(dead_code, reason = "which of these can happen depends on the host")]
    OldProcessor,
    #[error("cannot get memory for native code: {0}")]
    NoCodeSpace(std::io::Error),
    #[error("{0} is an instance method; only a static method can be started")]
    InstanceMethod(Arc<str>),
    #[error("{method} takes {wanted} argument{}, and was given {given}", if *wanted == 1 { "" } else { "s" })]
    ArgumentCount { method: Arc<str>, wanted: usize, given: usize },
    #[error("argument {number} of {method}: {cause}")]
    Argument { method: Arc<str>, number: usize, cause: Refused },
}

/// Why a word is not a value.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refused {
    #[error("`{word}` is not a value of type {ty}")]
    Malformed { word: String, ty: Arc<str> },
    #[error("a {0} cannot be typed in; numbers, strings and arrays can")]
    Untypeable(Arc<str>),
    #[error("there is no room for it in the heap; --heap-limit raises the limit")]
    TooLarge,
}

impl Runtime<'_> {
    /// Runs a static method to its end. Fails, having run nothing, if the words do not suit it.
    pub fn launch(
        &self,
        method: MethodId,
        start: Start,
        words: &[String],
    ) -> Result<Ending, StartError> {
        let (types, signature) = (self.types, self.types.signature(method));
        let held = self.held.borrow().len();
        let arguments = self.parse_arguments(method, start, words)?;
        let mut result = vec![0; types.size_of(signature.result) as usize / 8 + 1];
        let _serving = Serving::start(self);
        // SAFETY: each argument was parsed as its parameter's type.
        let outcome = unsafe { self.engine.call(self, method, &arguments, &mut result) };
        let outcome = outcome.and_then(|()| {
            Ok(match (start, types.storage(signature.result)) {
                (Start::Program, Storage::I32 | Storage::U32) => Ending::Exited(result[0] as i32),
                (Start::Program, _) => Ending::Exited(self.exit_code.get()),
                (Start::Method, Storage::Void) => Ending::Returned(None),
                (Start::Method, _) => {
                    // SAFETY: the method has just returned this.
                    let text = unsafe { self.display_result(signature.result, &mut result) }?;
                    Ending::Returned(Some(text))
                }
            })
        });
        self.held.borrow_mut().truncate(held);
        Ok(outcome.unwrap_or_else(|thrown| self.unhandled(thrown)))
    }

    pub(super) fn unhandled(&self, Thrown(thrown): Thrown) -> Ending {
        Ending::Failed(format!("Unhandled exception. {}", self.describe_exception(thrown)))
    }

    /// # Safety
    /// The slots hold a value of the type.
    unsafe fn display_result(&self, ty: TypeId, slots: &mut [u64]) -> Result<String, Thrown> {
        // Boxing may collect, and the result is not among the roots.
        let objects = slots.iter().filter_map(|&slot| self.heap.find(Address(slot as usize)));
        self.held.borrow_mut().extend(objects);
        let (ty, value) = match *self.types.kind(ty) {
            TypeKind::ByRef(pointee) => (pointee, Address(slots[0] as usize)),
            TypeKind::Pointer(_) | TypeKind::FunctionPointer => {
                return Ok(format!("{:#x}", slots[0]));
            }
            _ => (ty, Address::of(slots)),
        };
        // SAFETY: the caller's promise, or a byref of the program's.
        self.display(unsafe { self.box_value(self.table(ty), value) }?)
    }

    /// What `ToString` says, but with arrays spelled out.
    pub(super) fn display(&self, value: Option<Object>) -> Result<String, Thrown> {
        let (display, mut text) = (self.core_method("System.Runtime", "Launcher", "Display"), [0]);
        let argument = value.map_or(0, |object| object.address().0 as u64);
        // SAFETY: the method takes an object.
        unsafe { self.engine.call(self, display, &[argument], &mut text) }?;
        Ok(self.object_at(Address(text[0] as usize)).map_or_else(String::new, Object::text))
    }

    fn parse_arguments(
        &self,
        method: MethodId,
        start: Start,
        words: &[String],
    ) -> Result<Vec<u64>, StartError> {
        let (types, signature) = (self.types, self.types.signature(method));
        let name = types.method_name(method);
        let string = types.primitive(Primitive::String);
        let is_list = matches!(words, [word] if word.starts_with('['));
        if signature.has_this {
            return Err(StartError::InstanceMethod(name.clone()));
        }
        let numbered = |number, cause| StartError::Argument { method: name.clone(), number, cause };
        if signature.params == [types.vector_of(string)] && (start == Start::Program || !is_list) {
            let array = self.make_array(string, words, Quoting::Verbatim);
            return array.map(|array| vec![array]).map_err(|cause| numbered(1, cause));
        }
        if start == Start::Program && signature.params.is_empty() {
            return Ok(Vec::new());
        }
        if words.len() != signature.params.len() {
            let wanted = signature.params.len();
            return Err(StartError::ArgumentCount {
                method: name.clone(),
                wanted,
                given: words.len(),
            });
        }
        let mut slots = Vec::new();
        for (index, (&ty, word)) in signature.params.iter().zip(words).enumerate() {
            slots.push(self.parse_value(ty, word).map_err(|cause| numbered(index + 1, cause))?);
        }
        Ok(slots)
    }

    /// Holds a new object until the run ends, and gives it as a slot.
    fn keep(&self, made: Result<Object, Thrown>) -> Result<u64, Refused> {
        let object = made.map_err(|_| Refused::TooLarge)?;
        self.held.borrow_mut().push(object);
        Ok(object.address().0 as u64)
    }

    fn make_array<W: AsRef<str>>(
        &self,
        element: TypeId,
        words: &[W],
        quoting: Quoting,
    ) -> Result<u64, Refused> {
        let table = self.table(self.types.vector_of(element));
        let slot = self.keep(self.new_array(table, words.len() as i64))?;
        let first = Address(slot as usize).plus(table.base_size as usize);
        let size = table.component_size as usize;
        for (index, word) in words.iter().enumerate() {
            let mut value = match quoting {
                Quoting::Verbatim => self.keep(self.string_from(word.as_ref()))?,
                Quoting::Parsed => self.parse_value(element, word.as_ref())?,
            };
            // SAFETY: the element exists, and whatever can be parsed fits in a slot.
            unsafe { first.plus(index * size).copy_from(Address::of(&mut value), size) };
        }
        Ok(slot)
    }

    fn parse_value(&self, ty: TypeId, word: &str) -> Result<u64, Refused> {
        let (types, text) = (self.types, word.trim());
        let wrong = || Refused::Malformed { word: word.into(), ty: types.il_name(ty).clone() };
        match (types.underlying(ty), types.kind(ty)) {
            _ if text == "null" && types.storage(ty) == Storage::Ref => Ok(0),
            (Some(Primitive::String | Primitive::Object), _) => {
                self.keep(self.string_from(unquoted(word, '"')))
            }
            (Some(Primitive::Boolean), _) => {
                text.to_lowercase().parse::<bool>().map(u64::from).map_err(|_| wrong())
            }
            (Some(Primitive::Char), _) => {
                match unquoted(word, '\'').encode_utf16().collect::<Vec<_>>()[..] {
                    [unit] => Ok(unit.into()),
                    _ => Err(wrong()),
                }
            }
            (Some(Primitive::Single), _) => {
                text.parse().map(|x: f32| x.to_bits().into()).map_err(|_| wrong())
            }
            (Some(Primitive::Double), _) => text.parse().map(f64::to_bits).map_err(|_| wrong()),
            (Some(_), _) if types.storage(ty) != Storage::Struct => {
                let named = || self.enum_members(ty).into_iter().find(|&(_, name)| name == text);
                let number = parse_integer(text).or_else(|| Some((named()?.0 as i64).into()));
                number.and_then(|number| integer_slot(number, types.storage(ty))).ok_or_else(wrong)
            }
            (_, &TypeKind::Vector(element)) => {
                let items = split_list(text).ok_or_else(wrong)?;
                self.make_array(element, &items, Quoting::Parsed)
            }
            (_, &TypeKind::ByRef(pointee)) => {
                let cell = self.make_array(pointee, &[word], Quoting::Parsed)?;
                Ok(cell + crate::target::object::ARRAY_ELEMENTS as u64)
            }
            _ => Err(Refused::Untypeable(types.il_name(ty).clone())),
        }
    }
}

fn parse_integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn integer_slot(number: i128, storage: Storage) -> Option<u64> {
    let slot = if storage == Storage::U32 { number as i32 as u64 } else { number as u64 };
    storage.range().contains(&number).then_some(slot)
}

/// The items of `[a, b, c]`.
fn split_list(text: &str) -> Option<Vec<&str>> {
    split_outside_brackets(text.strip_prefix('[')?.strip_suffix(']')?, |character| character == ',')
}

/// The words of a line such as `5, "two words" [1, 2]`, without their outer quotes.
pub(crate) fn split_words(line: &str) -> Option<Vec<String>> {
    let words = split_outside_brackets(line, |character| character == ',' || character == ' ')?;
    Some(words.into_iter().map(|word| unquoted(word, '"').to_owned()).collect())
}

fn unquoted(word: &str, quote: char) -> &str {
    word.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).unwrap_or(word)
}

/// Leaves out empty parts. `None` if a quote or a bracket is not closed.
fn split_outside_brackets(text: &str, separates: impl Fn(char) -> bool) -> Option<Vec<&str>> {
    let (mut depth, mut quoted) = (0, false);
    let parts = text.split(|character| {
        match character {
            '"' => quoted = !quoted,
            '[' if !quoted => depth += 1,
            ']' if !quoted => depth -= 1,
            _ => {}
        }
        !quoted && depth == 0 && separates(character)
    });
    let parts = parts.map(str::trim).filter(|part| !part.is_empty()).collect();
    (depth == 0 && !quoted).then_some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_split_at_their_own_commas_only() {
        assert_eq!(split_list(r#"[1, [2,3], "a,]"]"#), Some(vec!["1", "[2,3]", r#""a,]""#]));
        assert_eq!(split_list("[ ]"), Some(vec![]));
        assert_eq!(split_list("[[1]"), None);
        assert_eq!(split_list("1,2"), None);
    }

    #[test]
    fn words_part_at_spaces_and_commas() {
        assert_eq!(split_words(r#"5, "a b" [1, 2] """#).unwrap(), ["5", "a b", "[1, 2]", ""]);
    }
}
