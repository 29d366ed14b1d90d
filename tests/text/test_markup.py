from hypothesis import given, settings
from hypothesis import strategies as st

from tagscout.text.markup import strip_markup


def test_strip_markup_removes_tags_and_decodes_entities():
    raw = "<style>p {}</style><p>Caf&eacute; <b>tour</b> &amp; 1 < 2</p>"
    assert strip_markup(raw).text.strip() == "Café tour & 1 < 2"


MARKUP_FRAGMENTS = st.lists(
    st.sampled_from(["<p>", "</b>", "<br/>", "&amp;", "&#128512;", "<!-- x -->", "**", "é ", "😀", "a < b "])
)


@settings(derandomize=True, deadline=None)
@given(
    before=MARKUP_FRAGMENTS,
    after=MARKUP_FRAGMENTS,
    surface_form=st.sampled_from(["café tour", "caf&eacute; tour", "café <i>tour"]),
)
def test_to_raw_span_maps_plain_offsets_to_raw_offsets(before, after, surface_form):
    plain = strip_markup("".join([*before, surface_form, *after]))
    start = plain.text.index("café tour")
    raw_start = len("".join(before))
    assert plain.to_raw_span(start, start + len("café tour")) == (raw_start, raw_start + len(surface_form))
