<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE markables SYSTEM "markables.dtd">
<markables xmlns="www.eml.org/NameSpaces/sentence">
<markable id="markable_1" span="word_1..word_7" orderid="0"/>
<markable id="markable_2" span="word_10" orderid="1"/>
<markable id="markable_3" span="word_11..word_16" orderid="2"/>
</markables>
