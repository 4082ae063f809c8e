//! A method's control flow, and where its registers get their values.

use std::ops::Range;
use std::sync::OnceLock;

use drover_android::dex::Code;
use drover_android::dex::insn::{InsnKind, Payload};
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    /// By its register among the incoming ones: 0 is `this`, if there is one.
    Parameter(u16),
    /// The instruction that makes the value. For a result that is the call.
    At(u32),
}

pub(crate) struct Block {
    pub instructions: Range<u32>,
    pub successors: SmallVec<u32, 2>,
    /// The blocks that catch what this one throws.
    pub handlers: SmallVec<u32, 2>,
    pub predecessors: SmallVec<u32, 2>,
}

pub(crate) struct Body {
    pub code: Code,
    /// Most methods are never asked about.
    blocks: OnceLock<Vec<Block>>,
}

impl Body {
    pub(crate) fn new(mut code: Code) -> Self {
        code.insns.shrink_to_fit();
        Self { code, blocks: OnceLock::new() }
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = (u32, &InsnKind)> {
        (0..).zip(self.code.insns.iter().map(|instruction| &instruction.kind))
    }

    pub(crate) fn instruction(&self, at: u32) -> &InsnKind {
        &self.code.insns[at as usize].kind
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        self.blocks.get_or_init(|| self.find_blocks())
    }

    pub(crate) fn block_of(&self, at: u32) -> u32 {
        self.blocks().partition_point(|block| block.instructions.end <= at) as u32
    }

    /// The first instruction at or after an address.
    pub(crate) fn position(&self, address: u32) -> u32 {
        self.code.insns.partition_point(|instruction| instruction.pc < address) as u32
    }

    /// The keys of a switch, each with the instruction that it leads to.
    pub(crate) fn cases(&self, at: u32) -> Vec<(i64, u32)> {
        let switch = &self.code.insns[at as usize];
        let (InsnKind::PackedSwitch { payload_pc, .. } | InsnKind::SparseSwitch { payload_pc, .. }) =
            switch.kind
        else {
            return Vec::new();
        };
        let target = |offset: &i32| self.position(switch.pc.wrapping_add_signed(*offset));
        match self.code.payloads.get(&payload_pc) {
            Some(Payload::Packed { first_key, targets }) => {
                (i64::from(*first_key)..).zip(targets.iter().map(target)).collect()
            }
            Some(Payload::Sparse { pairs }) => {
                pairs.iter().map(|(key, to)| ((*key).into(), target(to))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `None` if the instruction only goes on to the next.
    fn jumps(&self, at: u32) -> Option<SmallVec<u32, 2>> {
        Some(match self.instruction(at) {
            InsnKind::Goto { target } => SmallVec::from([self.position(*target)]),
            InsnKind::If { target, .. } => SmallVec::from([at + 1, self.position(*target)]),
            InsnKind::PackedSwitch { .. } | InsnKind::SparseSwitch { .. } => {
                std::iter::once(at + 1).chain(self.cases(at).into_iter().map(|(_, to)| to)).collect()
            }
            InsnKind::Return { .. } | InsnKind::ReturnVoid | InsnKind::Throw { .. } => SmallVec::new(),
            _ => return None,
        })
    }

    /// Each range of instructions that is tried, with the first instructions of its handlers.
    fn tries(&self) -> Vec<(Range<u32>, Vec<u32>)> {
        let tries = self.code.tries.iter().filter_map(|tried| {
            let handler = self.code.handler_of(tried)?;
            let addresses = handler.catches.iter().map(|(_, address)| *address).chain(handler.catch_all);
            let end = tried.start_addr.saturating_add(tried.insn_count);
            let range = self.position(tried.start_addr)..self.position(end);
            Some((range, addresses.map(|address| self.position(address)).collect()))
        });
        tries.collect()
    }

    fn find_blocks(&self) -> Vec<Block> {
        let (count, tries) = (self.code.insns.len() as u32, self.tries());
        let mut starts = vec![0, count];
        for at in 0..count {
            starts.extend(self.jumps(at).into_iter().flat_map(|jumps| jumps.into_iter().chain([at + 1])));
        }
        for (range, handlers) in &tries {
            starts.extend([range.start, range.end].iter().chain(handlers));
        }
        starts.sort_unstable();
        starts.dedup();
        let blocks_at = |positions: &[u32]| {
            let inside = positions.iter().filter(|at| **at < count);
            let mut blocks: SmallVec<u32, 2> =
                inside.map(|at| starts.partition_point(|start| start < at) as u32).collect();
            blocks.sort_unstable();
            blocks.dedup();
            blocks
        };
        let block = |ends: &[u32]| {
            let tried = tries.get(tries.partition_point(|(range, _)| range.end <= ends[0]));
            let handlers = tried.filter(|(range, _)| range.contains(&ends[0])).map(|(_, to)| blocks_at(to));
            Block {
                instructions: ends[0]..ends[1],
                successors: blocks_at(&self.jumps(ends[1] - 1).unwrap_or(SmallVec::from([ends[1]]))),
                handlers: handlers.unwrap_or_default(),
                predecessors: SmallVec::new(),
            }
        };
        let mut blocks: Vec<_> = starts.windows(2).map(block).collect();
        for from in 0..blocks.len() {
            for to in blocks[from].successors.clone().into_iter().chain(blocks[from].handlers.clone()) {
                blocks[to as usize].predecessors.push(from as u32);
            }
        }
        blocks
    }

    /// Where the value that `register` holds before the instruction `at` can come from.
    pub(crate) fn definitions(&self, at: u32, register: u16) -> SmallVec<Definition, 2> {
        self.definitions_along(at, register, |_, _| true)
    }

    /// The same, on only those edges between blocks that can be taken.
    pub(crate) fn definitions_along(
        &self,
        at: u32,
        register: u16,
        is_taken: impl Fn(u32, u32) -> bool,
    ) -> SmallVec<Definition, 2> {
        let blocks = self.blocks();
        let mut found = SmallVec::new();
        let mut seen: SmallVec<(u16, FixedBitSet), 1> = SmallVec::new();
        let mut open: SmallVec<_, 8> = SmallVec::from([(self.block_of(at), at, register)]);
        'open: while let Some((block, before, mut register)) = open.pop() {
            let Block { instructions, predecessors, .. } = &blocks[block as usize];
            for at in (instructions.start..before).rev() {
                let definition = match *self.instruction(at) {
                    ref other if defined(other) != Some(register) => continue,
                    InsnKind::Move { src, .. } => {
                        register = src;
                        continue;
                    }
                    InsnKind::MoveResult { .. } => Definition::At(at.saturating_sub(1)),
                    _ => Definition::At(at),
                };
                found.extend((!found.contains(&definition)).then_some(definition));
                continue 'open;
            }
            if block == 0 {
                let slot = register.checked_sub(self.code.registers_size.saturating_sub(self.code.ins_size));
                found.extend(slot.map(Definition::Parameter).filter(|parameter| !found.contains(parameter)));
            }
            for &from in predecessors.iter().filter(|from| is_taken(**from, block)) {
                let index = seen.iter().position(|(known, _)| *known == register).unwrap_or_else(|| {
                    seen.push((register, FixedBitSet::with_capacity(blocks.len())));
                    seen.len() - 1
                });
                if !seen[index].1.put(from as usize) {
                    open.push((from, blocks[from as usize].instructions.end, register));
                }
            }
        }
        found
    }

    /// The blocks from which the target can be reached without passing another.
    pub(crate) fn leads_to(&self, target: u32, avoided: Option<u32>) -> FixedBitSet {
        let (mut leads, mut open) = (FixedBitSet::with_capacity(self.blocks().len()), vec![target]);
        while let Some(block) = open.pop() {
            if Some(block) != avoided && !leads.put(block as usize) {
                open.extend(&self.blocks()[block as usize].predecessors);
            }
        }
        leads
    }

    /// The branches that decide whether the instruction `at` runs.
    pub(crate) fn guards(&self, at: u32) -> Vec<u32> {
        let (blocks, target) = (self.blocks(), self.block_of(at));
        let leads_there = |avoided| self.leads_to(target, avoided);
        let decides = |block: &usize| {
            let successors = &blocks[*block].successors;
            // In a loop every way leads there in the end, but only through the branch again.
            successors.len() > 1 && {
                let leads = leads_there(Some(*block as u32));
                successors.iter().any(|to| !leads[*to as usize])
                    && successors.iter().any(|to| leads[*to as usize])
            }
        };
        leads_there(None).ones().filter(decides).map(|block| blocks[block].instructions.end - 1).collect()
    }

    /// The registers that an instruction reads.
    pub(crate) fn operands(&self, at: u32) -> SmallVec<u16, 4> {
        use InsnKind::*;
        match *self.instruction(at) {
            Invoke { ref regs, .. } | InvokeCustom { ref regs, .. } | FilledNewArray { ref regs, .. } => {
                regs.iter().copied().collect()
            }
            Move { src: one, .. }
            | Return { src: one }
            | InstanceOf { src: one, .. }
            | ArrayLength { src: one, .. }
            | Un { src: one, .. }
            | CheckCast { reg: one, .. }
            | Throw { reg: one }
            | MonitorEnter { reg: one }
            | PackedSwitch { reg: one, .. }
            | SparseSwitch { reg: one, .. }
            | NewArray { size: one, .. }
            | If { a: one, z: true, .. }
            | BinLit { a: one, .. }
            | IGet { obj: one, .. }
            | SPut { value: one, .. } => SmallVec::from([one]),
            If { a, b, .. }
            | Cmp { a, b, .. }
            | Bin { a, b, .. }
            | AGet { array: a, index: b, .. }
            | IPut { value: a, obj: b, .. } => SmallVec::from([a, b]),
            APut { value, array, index, .. } => SmallVec::from([value, array, index]),
            _ => SmallVec::new(),
        }
    }
}

fn defined(instruction: &InsnKind) -> Option<u16> {
    use InsnKind::*;
    match *instruction {
        Move { dst, .. }
        | MoveResult { dst }
        | MoveException { dst }
        | Const { dst, .. }
        | ConstClass { dst, .. }
        | ConstString { dst, .. }
        | ConstMethodHandle { dst, .. }
        | ConstMethodType { dst, .. }
        | InstanceOf { dst, .. }
        | ArrayLength { dst, .. }
        | NewInstance { dst, .. }
        | NewArray { dst, .. }
        | Cmp { dst, .. }
        | AGet { dst, .. }
        | IGet { dst, .. }
        | SGet { dst, .. }
        | Un { dst, .. }
        | Bin { dst, .. }
        | BinLit { dst, .. } => Some(dst),
        _ => None,
    }
}
