//! Strongly connected components of a graph whose nodes are numbers.

/// The components of the nodes below `count`, each after all that it can reach, and each in ascending order.
pub fn components<I: Iterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const PLACED: usize = usize::MAX;

    // Tarjan's algorithm. A node's number is its height on `open`, and `low` the least number that it reaches.
    let (mut low, mut open, mut found) = (vec![UNSEEN; count], Vec::new(), Vec::new());
    let mut path: Vec<(usize, usize, I)> = Vec::new();
    for start in 0..count {
        let mut reached = Some(start);
        while let Some(node) = reached.take() {
            if low[node] == UNSEEN {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), successors(node)));
            } else if let Some(&(source, ..)) = path.last() {
                low[source] = low[source].min(low[node]);
            }
            let Some((top, number, rest)) = path.last_mut() else { break };
            reached = rest.next();
            if reached.is_none() {
                if low[*top] == *number {
                    let mut component = open.split_off(*number - 1);
                    component.iter().for_each(|&member| low[member] = PLACED);
                    component.sort_unstable();
                    found.push(component);
                }
                // Meeting the finished node again hands its `low` to the one below it.
                reached = path.pop().map(|(finished, ..)| finished);
            }
        }
    }
    found
}
