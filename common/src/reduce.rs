//! Delta debugging, for anything from which parts can be cut.

use anyhow::Result;

/// How many changes are tried at once at first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    /// For changes that mostly succeed, and do not exclude each other.
    All,
    One,
}

/// Makes `best` smaller by those of its `changes` that `keeps` accepts, and says whether any was.
///
/// Changes are tried from the last to the first, since a part usually depends on those before it. `apply` makes
/// several at once, or gives `None` if they are not worth a test.
pub fn sweep<T, C>(
    best: &mut T,
    stride: Stride,
    changes: impl Fn(&T) -> Vec<C>,
    apply: impl Fn(&T, &[C]) -> Option<T>,
    keeps: &mut impl FnMut(&T) -> Result<bool>,
) -> Result<bool> {
    let mut open = changes(best);
    let mut size = if stride == Stride::All { open.len() } else { 1 };
    let mut has_shrunk = false;
    while size > 0 {
        let (mut end, mut reach) = (open.len(), size);
        while end > 0 {
            let start = end.saturating_sub(reach);
            match apply(best, &open[start..end]) {
                Some(candidate) if keeps(&candidate)? => {
                    (*best, has_shrunk) = (candidate, true);
                    open = changes(best);
                    // A cut often frees a long chain of parts that only it depended on.
                    reach *= if stride == Stride::All { 2 } else { 1 };
                }
                _ if reach > size => {
                    reach /= 2;
                    continue;
                }
                _ => {}
            }
            end = start.min(open.len());
        }
        size = if size == 1 { 0 } else { size.min(open.len()).div_ceil(2) };
    }
    Ok(has_shrunk)
}

/// Drops the items that `keeps` can do without.
pub fn thin<T: Clone>(items: &mut Vec<T>, mut keeps: impl FnMut(&[T]) -> Result<bool>) -> Result<bool> {
    let without =
        |items: &Vec<T>, gone: &[usize]| Some([&items[..gone[0]], &items[gone[0] + gone.len()..]].concat());
    sweep(items, Stride::All, |items| (0..items.len()).collect(), without, &mut |items| keeps(items))
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    use super::*;

    #[test]
    fn exactly_the_needed_items_are_left() {
        let seed = crate::testing::seed();
        for round in 0..200_u64 {
            let is_needed = |item: &u64| {
                BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, round, item)) % 9 == 0
            };
            let mut items: Vec<_> = (0..round).collect();
            let needed: Vec<_> = items.iter().copied().filter(is_needed).collect();
            thin(&mut items, |left| Ok(needed.iter().all(|item| left.contains(item)))).unwrap();
            assert_eq!(items, needed);
        }
    }

    #[test]
    fn a_chain_that_only_unravels_from_its_end_takes_few_cuts() {
        let (mut items, mut cuts) = (Vec::from_iter(0..=1000), 0);
        let keeps = |left: &[usize]| {
            let (last, chain) = left.split_last().unwrap_or((&0, &[]));
            let is_whole = *last == 1000 && chain.iter().enumerate().all(|(index, link)| index == *link);
            cuts += usize::from(is_whole);
            Ok(is_whole)
        };
        thin(&mut items, keeps).unwrap();
        assert_eq!(items, [1000]);
        assert!(cuts < 20, "{cuts} cuts");
    }

    #[test]
    fn an_error_ends_the_search_and_keeps_the_best() {
        let mut items = vec![1, 2, 3, 4];
        let outcome =
            thin(
                &mut items,
                |left| if left.len() == 1 { anyhow::bail!("gone") } else { Ok(left.len() == 2) },
            );
        assert!(outcome.is_err());
        assert_eq!(items, [1, 2]);
    }
}
