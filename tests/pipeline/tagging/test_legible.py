from pipeline.tagging.legible import Legible


def test_a_span_of_the_copy_leads_back_to_the_original():
    original = "Skip. \ufeff Ada\r\n -LRB-Jose\u0301-RRB- "

    copy = Legible.of(original, 5, len(original))

    assert copy.text == "Ada (José)"
    assert original[slice(*copy.original_span(5, 9))] == "Jose\u0301"
