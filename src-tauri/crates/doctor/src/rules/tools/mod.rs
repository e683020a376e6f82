//! What is wrong with the tools that a server lists.

rules! {
    no_tools,
    too_many_tools,
    invalid_schema,
    root_union,
    openai_schema,
    untyped_parameter,
    tool_name_length,
    tool_name_characters,
    tool_name_collision,
    output_dialect,
    header_annotation,
    page_meta,
    unusable_page,
    page_load_blocked,
    tool_changed,
}
