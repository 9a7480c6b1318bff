"""Everything that the agent says in its own words. A playbook may replace any of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    not_found: str = "The documents don't say anything about that."
    rest_not_found: str = "I'm not sure about your other question. Could you ask it by itself?"
    cannot_see_account: str = "I can't see your own account or application from here."
    share: str = "{rate} of {amount} is {result}."
    cannot_reach_documents: str = "I can't reach the documents right now. Please ask me again in a moment."
    reading_instead: str = "Here is what the documents say."
    cannot_confirm: str = "I can't confirm that from the documents."
    cannot_confirm_more: str = "That's as much as I can confirm from the documents."
    went_wrong: str = "Something went wrong on my side. Please ask me again."

    offer_one: str = "Is that about {topic}?"
    offer_two: str = "Is that about {first}, or {second}?"
    offer_which: str = "Which one: {first}, or {second}?"
    offer_pin: str = "Did you mean: {question}"
    offer_refused: str = "Then I haven't found it yet. Could you put it another way?"

    too_long: str = "That was more than I can take in at once. Please ask one short question."
    too_fast: str = "Messages are arriving faster than I can answer, so I'm ending the call. Goodbye."
    still_there: str = "Are you still there? Ask me anything about the documents."
    silent_goodbye: str = "I haven't heard anything, so I'll end the call. Goodbye."
    time_is_up: str = (
        "We've reached the time limit for one call. Please call again if you have more questions. Goodbye."
    )
    no_progress: str = "I don't seem able to help, so I'll end the call here. Please call again. Goodbye."

    crisis: str = (
        "I'm so sorry you're going through this. You matter, and you don't have to face it alone. "
        "Please call or text 988 now, and someone will listen, day or night. "
        "If you're in immediate danger, call 911."
    )
    emergency: str = (
        "That sounds like an emergency. Please call 911 right now, and get somewhere safe if you can."
    )
    crisis_reminder: str = "Please remember that you can call or text 988 at any hour, or call 911."
    hardship: str = "I'm sorry you're going through this."
    bereavement: str = "I'm very sorry for your loss."
    anger: str = "I'm sorry for the trouble."

    hello: str = "Hello. What would you like to know?"
    thanks: str = "You're welcome. Is there anything else?"
    anything_else: str = "Okay. Is there anything else?"
    goodbye: str = "Thanks for calling. Goodbye."
    stop: str = "All right. I'm here when you're ready."
    hold: str = "Take your time. I'm here when you're ready."
    go_ahead: str = "Go ahead. What would you like to know?"
    acknowledgement: str = "Okay. Ask me whenever you're ready."
    presence: str = "Yes, I'm here. What would you like to know?"
    how_are_you: str = "I'm well, thank you. What would you like to know?"
    identity: str = "I'm an automated assistant. I answer questions from our documents."
    identity_with_name: str = "I'm an automated assistant for {name}. I answer questions from our documents."
    chat: str = "I'm an automated assistant, so I'd best keep to our documents. What would you like to know?"
    topics: str = "I can help with {topics}. What would you like to know?"
    for_example: str = "For example, you could ask: {question}"
    apology: str = "I'm sorry that I haven't been more help."
    english_only: str = "I'm sorry, I only speak English."
    slower: str = "Of course. I'll speak more slowly."
    faster: str = "Of course. I'll speak faster."
    volume: str = "I can't change my volume from here. Please use the volume control on your side."
    nothing_to_repeat: str = "I haven't answered anything yet. What would you like to know?"
    nothing_to_spell: str = "Which word shall I spell? Say spell, and then the word."
    nothing_more: str = "That's all I have on that. What else would you like to know?"
    source: str = "That's from the document called {document}."
    no_source: str = "I haven't read from a document yet. Ask me a question first."
    own_source: str = "That's an answer from our staff, not from a document."

    kept_sound: str = "Yes, this call is recorded."
    kept_transcript: str = (
        "The sound isn't recorded here, but a written transcript is kept, which staff can read."
    )
    kept_no_words: str = (
        "Neither the sound nor a transcript is kept here, only details such as the call's length."
    )
    kept_messages: str = "If you leave a message, that is kept for staff."
    kept_for: str = "It's erased after {days}."
    kept_providers: str = "Outside services also process what you say, so that I can answer."

    offer_person: str = "Would you like to speak to a person?"
    offer_message: str = "Would you like to leave a message for our staff?"
    offer_phone: str = "Would you like our phone number?"
    staff_asked: str = "I'll ask someone to join us. Please stay on the line."
    staff_awaited: str = "I've asked someone to join us. Please stay on the line, or say cancel."
    staff_joined: str = "{name} is on the line now, so I'll leave you with them."
    staff_busy: str = "I'm sorry, nobody is free to join us."
    staff_cancelled: str = "All right, I won't bring anyone in. Is there anything else?"
    transferring: str = "I'm putting you through now."
    transfer_failed: str = "I'm sorry, I couldn't put you through."
    call_us: str = "You can reach a person on {phone}."
    our_hours: str = "We're open {hours}."
    nobody: str = "I'm sorry, I can't put you through to a person or take a message from here."

    message_name: str = "I can take a message for our staff. What's your name?"
    message_name_again: str = "What's your name?"
    message_number: str = "What number should they call? You can say it or key it in."
    message_number_again: str = "I need the whole number, with its area code. Please say it or key it in."
    message_number_rest: str = "I have {digits}. And the rest?"
    message_reason: str = "And what is it about?"
    message_read_back: str = "I have {caller}, on {number}, about: {reason}. Is that right?"
    message_change: str = "What should I change: the name, the number or the reason?"
    message_stored: str = "Thank you. I've left that message for our staff. Is there anything else?"
    message_dropped: str = "All right, I haven't left a message."
    message_failed: str = "I'm sorry, I couldn't take that message, so nobody has it."
