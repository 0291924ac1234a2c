//! The shell's variables and folder, each with every value that it may have by now.

use super::Word;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Past this many possible values, the rest are one unknown.
pub const MAX_ALTERNATIVES: usize = 32;

#[derive(Clone, Default)]
pub struct Scope {
    /// A name that is not here has whatever value the agent's shell gave it. An empty list is a variable that was unset.
    variables: Rc<BTreeMap<String, Rc<[Word]>>>,
    /// Arrays, and under `@` the positional parameters, each with every list of elements that it may be.
    lists: Rc<BTreeMap<String, Rc<[Vec<Word>]>>>,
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
        if values.len() > MAX_ALTERNATIVES {
            let from = Word::joined(&values.split_off(MAX_ALTERNATIVES - 1), "").from;
            values.push(Word::unknown(format!("${name}"), from));
        }
        Rc::make_mut(&mut self.variables).insert(name.into(), values.into());
        if self.lists.contains_key(name) {
            Rc::make_mut(&mut self.lists).remove(name);
        }
    }

    /// Elements that were set one by one are kept under names such as `a[key]`.
    pub fn forget_elements(&mut self, name: &str) {
        let prefix = format!("{name}[");
        if self.variables.range(prefix.clone()..).next().is_some_and(|(known, _)| known.starts_with(&prefix)) {
            Rc::make_mut(&mut self.variables).retain(|known, _| !known.starts_with(&prefix));
        }
    }

    pub fn lists(&self, name: &str) -> Option<Rc<[Vec<Word>]>> {
        self.lists.get(name).cloned()
    }

    /// It is also a plain variable that may be any one of the elements.
    pub fn set_lists(&mut self, name: &str, lists: Vec<Vec<Word>>) {
        let lists = few(lists);
        self.set(name, lists.concat());
        Rc::make_mut(&mut self.lists).insert(name.into(), lists);
    }

    /// After code that cannot be seen, any of the line's own variables may have another value.
    pub fn doubt(&mut self) {
        for (name, values) in
            self.variables.clone().iter().filter(|(name, values)| *name != "HOME" && values.iter().all(Word::is_known))
        {
            let lists = self.lists(name).map(|lists| [&lists[..], &[vec![Word::variable(name)]]].concat());
            self.set(name, values.iter().cloned().chain([Word::variable(name)]).collect());
            Rc::make_mut(&mut self.lists).extend(lists.map(|lists| (name.clone(), few(lists))));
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
                Some(values) if values.is_empty() => vec![Word::default()],
                values => values.unwrap_or_else(|| vec![Word::variable(name)]),
            };
            let mut all = values(self);
            let added: Vec<_> = values(other).into_iter().filter(|value| !all.contains(value)).collect();
            all.extend(added);
            let lists = [self.lists(name), other.lists(name)];
            self.set(name, all);
            if let Some(lists) = either(lists, self.get(name).unwrap_or_default()) {
                Rc::make_mut(&mut self.lists).insert(name.clone(), few(lists));
            }
        }
    }
}

/// The lists of both branches. Where it is no array in one of them, it may be any one of `values`.
fn either(branches: [Option<Rc<[Vec<Word>]>>; 2], values: Vec<Word>) -> Option<Vec<Vec<Word>>> {
    let plain = values.into_iter().filter(|_| branches.iter().any(Option::is_none)).map(|value| vec![value]);
    let mut all = Vec::new();
    for list in branches.iter().flatten().flat_map(|lists| lists.iter().cloned()).chain(plain) {
        if !all.contains(&list) {
            all.push(list);
        }
    }
    branches.iter().any(Option::is_some).then_some(all)
}

/// Each optional element doubles the lists. Of too many, the shortest are kept that have every element between them.
fn few(mut lists: Vec<Vec<Word>>) -> Rc<[Vec<Word>]> {
    if lists.len() > MAX_ALTERNATIVES {
        lists.sort_by_key(Vec::len);
        let mut known = BTreeSet::new();
        lists.retain(|list| list.iter().filter(|word| known.insert(word.text.clone())).count() > 0 || list.is_empty());
    }
    lists.into()
}
