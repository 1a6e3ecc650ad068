//! Blocks keep their bytes and their alignment, however they are grown, shrunk and reused.

#[global_allocator]
static ALLOCATOR: offplan_alloc::Recycler = offplan_alloc::Recycler;

const ROUNDS: u32 = if cfg!(miri) { 300 } else { 20_000 };

#[test]
fn no_block_overlaps_another_or_loses_its_bytes() {
    let mut blocks: Vec<Vec<u8>> = vec![Vec::new(); 64];
    for round in 0..ROUNDS {
        let random = (round.wrapping_mul(0x9e37_79b9) >> 8) as usize;
        let (index, size) = (random % 64, random / 64 % 700);
        let block = &mut blocks[index];
        assert_eq!(*block, vec![index as u8; block.len()]);
        block.resize(size, index as u8);
        block.shrink_to_fit();
    }
}

#[test]
fn a_freed_block_is_used_again_even_if_its_thread_has_ended() {
    let block = std::thread::spawn(|| Box::new([1u8; 400])).join().unwrap();
    let address = block.as_ptr().addr();
    drop(block);
    let next = std::hint::black_box(Box::new([2u8; 390]));
    assert_eq!(next.as_ptr().addr(), address);
}

#[test]
fn wide_alignments_are_kept() {
    #[repr(align(64))]
    struct Wide(#[allow(dead_code)] u8);
    let pairs: Vec<_> = (0..20).map(|at| (Box::new(u128::from(at)), Box::new(Wide(at)))).collect();
    assert!(
        pairs.iter().all(|(a, b)| (&raw const **a).is_aligned() && (&raw const **b).is_aligned())
    );
}
