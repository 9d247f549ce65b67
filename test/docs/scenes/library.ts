export default { printed: (_project, kept) => kept.printed };
