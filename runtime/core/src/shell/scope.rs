//! The shell's variables and folder, each with every value that it may have by now.

use super::Word;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Past this many possible values, the rest are one unknown.
pub const MAX_ALTERNATIVES: usize = 32;
/// Of one list. They are copied at every branch.
pub const MAX_ELEMENTS: usize = 1000;
/// Ends the name under which a list is kept, whose words are its elements and not alternatives.
const LIST: &str = "[@]";

#[derive(Clone, Default)]
pub struct Scope {
    /// A name that is not here has whatever value the agent's shell gave it. An empty list is a variable that was unset.
    variables: Rc<BTreeMap<String, Rc<[Word]>>>,
    /// `None` is a folder that is not known.
    pub folders: Vec<Option<String>>,
}

impl Scope {
    pub fn new(cwd: &str, home: Option<&str>) -> Self {
        let mut scope = Self { folders: vec![Some(cwd.into())], ..Self::default() };
        home.into_iter().for_each(|home| scope.set("HOME", vec![Word::exact(home)]));
        scope
    }

    pub fn get(&self, name: &str) -> Option<Vec<Word>> {
        let folder = |folder: &Option<String>| folder.as_ref().map_or_else(|| Word::variable("PWD"), Word::exact);
        let set = self.variables.get(name).map(|values| values.to_vec());
        set.or_else(|| (name == "PWD").then(|| self.folders.iter().map(folder).collect()))
    }

    pub fn set(&mut self, name: &str, mut values: Vec<Word>) {
        if values.len() > MAX_ALTERNATIVES && !name.ends_with(LIST) {
            let from = Word::joined(&values.split_off(MAX_ALTERNATIVES - 1), "").from;
            values.push(Word::unknown(format!("${name}"), from));
        }
        Rc::make_mut(&mut self.variables).insert(name.into(), values.into());
    }

    /// The elements of an array, or with the name `@` the positional parameters. After branches that differ, it holds
    /// those of every branch.
    pub fn list(&self, name: &str) -> Option<Vec<Word>> {
        self.get(&format!("{name}{LIST}"))
    }

    pub fn set_list(&mut self, name: &str, mut elements: Vec<Word>) {
        elements.truncate(MAX_ELEMENTS);
        self.set(&format!("{name}{LIST}"), elements);
    }

    /// After code that cannot be seen, any of the line's own variables may have another value.
    pub fn doubt(&mut self) {
        for (name, values) in
            self.variables.clone().iter().filter(|(name, values)| *name != "HOME" && values.iter().all(Word::is_known))
        {
            self.set(name, values.iter().cloned().chain([Word::variable(name)]).collect());
        }
    }

    pub fn change_folder(&mut self, folders: Vec<Option<String>>) {
        self.set("OLDPWD", self.get("PWD").unwrap_or_default());
        Rc::make_mut(&mut self.variables).remove("PWD");
        self.folders.clear();
        self.add_folders(folders);
    }

    pub fn add_folders(&mut self, folders: Vec<Option<String>>) {
        for folder in folders {
            let folder = folder.filter(|_| self.folders.len() < MAX_ALTERNATIVES);
            if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
    }

    /// Takes in what `other` may hold, as after a branch that may or may not have run.
    pub fn merge(&mut self, other: &Self) {
        self.add_folders(other.folders.clone());
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        let ours = self.variables.clone();
        let differs =
            |name: &&String| !ours.get(*name).zip(other.variables.get(*name)).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
        for name in ours.keys().chain(other.variables.keys()).filter(differs) {
            let values = |scope: &Self| match scope.get(name) {
                Some(values) if values.is_empty() && !name.ends_with(LIST) => vec![Word::default()],
                values => values.unwrap_or_else(|| vec![Word::variable(name)]),
            };
            let mut all = values(self);
            let is_new = |value: &Word| !all.iter().take(MAX_ALTERNATIVES).any(|known| known == value);
            let theirs = values(other);
            let shared = all.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs).count();
            let added: Vec<_> =
                theirs.into_iter().skip(shared).filter(is_new).take(MAX_ELEMENTS.saturating_sub(all.len())).collect();
            all.extend(added);
            self.set(name, all);
        }
    }
}
