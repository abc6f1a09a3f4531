<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE words SYSTEM "words.dtd">
<words>
<word id="word_1">Oslo</word>
<word id="word_2">'s</word>
<word id="word_3">inn</word>
<word id="word_4">tried</word>
<word id="word_5">to</word>
<word id="word_6">close</word>
<word id="word_7">.</word>
<word id="word_8">Sell</word>
<word id="word_9">it</word>
<word id="word_10">.</word>
<word id="word_11">The</word>
<word id="word_12">cook</word>
<word id="word_13">gave</word>
<word id="word_14">the</word>
<word id="word_15">reason</word>
<word id="word_16">.</word>
</words>
