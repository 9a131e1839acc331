//! Starting a program or one method of it, with arguments that the user typed.

use serde::{Deserialize, Serialize};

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

/// Why a word is not a value.
struct Refused(String);

impl Runtime<'_> {
    /// Runs a static method to its end. Fails, having run nothing, if the words do not suit it.
    pub fn launch(
        &self,
        method: MethodId,
        start: Start,
        words: &[String],
    ) -> Result<Ending, String> {
        let (types, signature) = (self.types, self.types.signature(method));
        let held = self.held.borrow().len();
        let arguments = self.parse_arguments(method, start, words)?;
        let mut result = vec![0; types.size_of(signature.result) as usize / 8 + 1];
        let outcome = self.engine.call(self, method, &arguments, &mut result).and_then(|()| {
            Ok(match (start, types.storage(signature.result)) {
                (Start::Program, Storage::I32 | Storage::U32) => Ending::Exited(result[0] as i32),
                (Start::Program, _) => Ending::Exited(self.exit_code.get()),
                (Start::Method, Storage::Void) => Ending::Returned(None),
                (Start::Method, _) => {
                    Ending::Returned(Some(self.display_result(signature.result, &mut result)?))
                }
            })
        });
        self.held.borrow_mut().truncate(held);
        Ok(outcome.unwrap_or_else(|Thrown(thrown)| {
            Ending::Failed(format!("Unhandled exception. {}", self.describe_exception(thrown)))
        }))
    }

    fn display_result(&self, ty: TypeId, slots: &mut [u64]) -> Result<String, Thrown> {
        // Boxing may collect, and the result is not among the roots.
        self.held
            .borrow_mut()
            .extend(slots.iter().filter_map(|&slot| Object::at(Address(slot as usize))));
        let (ty, value) = match *self.types.kind(ty) {
            TypeKind::ByRef(pointee) => (pointee, Address(slots[0] as usize)),
            TypeKind::Pointer(_) | TypeKind::FunctionPointer => {
                return Ok(format!("{:#x}", slots[0]));
            }
            _ => (ty, Address::of(slots)),
        };
        self.display(self.box_value(self.table(ty), value)?)
    }

    /// What `ToString` says, but with arrays spelled out.
    pub(super) fn display(&self, value: Option<Object>) -> Result<String, Thrown> {
        let (display, mut text) = (self.core_method("System.Runtime", "Launcher", "Display"), [0]);
        let argument = value.map_or(0, |object| object.address().0 as u64);
        self.engine.call(self, display, &[argument], &mut text)?;
        Ok(Object::at(Address(text[0] as usize)).map_or_else(String::new, Object::text))
    }

    fn parse_arguments(
        &self,
        method: MethodId,
        start: Start,
        words: &[String],
    ) -> Result<Vec<u64>, String> {
        let (types, signature) = (self.types, self.types.signature(method));
        let name = types.method_name(method);
        let strings = types.vector_of(types.primitive(Primitive::String));
        let is_list = matches!(words, [word] if word.starts_with('['));
        if signature.has_this {
            return Err(format!(
                "{name} is an instance method; only a static method can be started"
            ));
        }
        if signature.params == [strings] && (start == Start::Program || !is_list) {
            let array = self.make_array(strings, words, |word| self.keep(self.string_from(word)));
            return array.map(|array| vec![array]).map_err(|Refused(reason)| reason);
        }
        if start == Start::Program && signature.params.is_empty() {
            return Ok(Vec::new());
        }
        if words.len() != signature.params.len() {
            let (wanted, given) = (signature.params.len(), words.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(format!("{name} takes {wanted} argument{plural}, and was given {given}"));
        }
        let parse = |(index, (&ty, word)): (usize, (&TypeId, &String))| {
            let numbered = |Refused(reason)| format!("argument {} of {name}: {reason}", index + 1);
            self.parse_value(ty, word).map_err(numbered)
        };
        signature.params.iter().zip(words).enumerate().map(parse).collect()
    }

    /// Holds a new object until the run ends, and gives it as a slot.
    fn keep(&self, made: Result<Object, Thrown>) -> Result<u64, Refused> {
        let object = made.map_err(|Thrown(thrown)| Refused(self.summarize_exception(thrown)))?;
        self.held.borrow_mut().push(object);
        Ok(object.address().0 as u64)
    }

    fn make_array<W: AsRef<str>>(
        &self,
        ty: TypeId,
        words: &[W],
        parse: impl Fn(&str) -> Result<u64, Refused>,
    ) -> Result<u64, Refused> {
        let table = self.table(ty);
        let slot = self.keep(self.new_array(table, words.len() as i64))?;
        let (array, size) = (Address(slot as usize), table.component_size as usize);
        for (index, word) in words.iter().enumerate() {
            let element = array.plus(table.base_size as usize + index * size);
            element.copy_from(Address::of(&mut parse(word.as_ref())?), size);
        }
        Ok(slot)
    }

    fn parse_value(&self, ty: TypeId, word: &str) -> Result<u64, Refused> {
        let (types, text) = (self.types, word.trim());
        let wrong = || Refused(format!("`{word}` is not a value of type {}", types.il_name(ty)));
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
                self.make_array(ty, &items, |item| self.parse_value(element, item))
            }
            (_, &TypeKind::ByRef(pointee)) => {
                let cell = self.make_array(types.vector_of(pointee), &[word], |word| {
                    self.parse_value(pointee, word)
                })?;
                Ok(cell + crate::target::object::ARRAY_ELEMENTS as u64)
            }
            _ => Err(Refused(format!(
                "a {} cannot be typed in; numbers, strings and arrays can",
                types.il_name(ty)
            ))),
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
